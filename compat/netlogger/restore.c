#include "compat/netlogger/restore.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/dict.h"
#include "base/files.h"
#include "base/text.h"
#include "input/reader.h"

bool restore_start(Restore *restore, const char *state_path, const char *input_path,
                   const char *name, Error *error)
{
    FILE *state = fopen(state_path, "ae");

    if (state == NULL || fclose(state) != 0)
        return fail_errno(error, "cannot write %s", state_path);

    Reader *reader = reader_open(input_path, error);
    *restore = (Restore){state_path, hash_bytes(span_of(name))};
    for (Line line; reader != NULL && reader_next_line(reader, &line);) {
        uint64_t parts[] = {restore->hash, hash_bytes(line.text)};
        restore->hash = hash_bytes(DICT_KEY(parts));
    }
    return reader != NULL && reader_close(reader, error);
}

/* Appends the first two fields of a line. */
static bool add_marks(Db *db, const Restore *restore, Span run_ids, Buffer *out, Error *error)
{
    char *ids = xstrndup(run_ids.data, run_ids.length);
    PGresult *result = db_query(
        db,
        "SELECT md5(string_agg(run_id || ' ' || loaded_at || tags, ' ' ORDER BY run_id)) FROM run"
        " WHERE owner = session_user AND run_id::text = ANY(string_to_array(:ids, ','))",
        PARAMS({"ids", SQL_TEXT, ids}), error);

    if (result != NULL)
        buffer_printf(out, "%016" PRIx64 " %s ", restore->hash, PQgetvalue(result, 0, 0));
    PQclear(result);
    free(ids);
    return result != NULL;
}

bool restore_is_finished(Db *db, const Restore *restore, bool *is_finished, Error *error)
{
    Buffer state = {0}, marks = {0};
    char hash[20];
    bool ok = file_read(restore->state_path, &state, error);

    snprintf(hash, sizeof(hash), "%016" PRIx64, restore->hash);
    *is_finished = false;
    for (Span rest = buffer_span(&state), line; ok && span_next_line(&rest, &line);) {
        Span fields = line;

        if (!span_equals(span_next_word(&fields), hash) || span_is_empty(span_next_word(&fields)))
            continue;
        marks.length = 0;
        ok = add_marks(db, restore, span_next_word(&fields), &marks, error);
        *is_finished |= ok && span_starts_with(line, buffer_text(&marks));
    }
    buffer_free(&state);
    buffer_free(&marks);
    return ok;
}

bool restore_record(Db *db, const Restore *restore, const char *run_ids, const char *shown,
                    Error *error)
{
    Buffer line = {0};
    bool ok = add_marks(db, restore, span_of(run_ids), &line, error);
    FILE *state = ok ? fopen(restore->state_path, "ae") : NULL;

    buffer_printf(&line, "%s ", run_ids);
    text_add_printable(&line, span_of(shown));
    if (state != NULL)
        fprintf(state, "%s\n", buffer_text(&line));
    if (ok && (state == NULL || fclose(state) != 0))
        ok = fail_errno(error, "cannot write %s", restore->state_path);
    buffer_free(&line);
    return ok;
}
