/* Keeps a backup from replacing a file whose runs would then be gone. */
#include <inttypes.h>

#include "base/assets.h"
#include "base/files.h"
#include "base/message.h"
#include "input/reader.h"
#include "loader/backup.h"

/* Adds the rows of its runs as a JSON array. False if it is no backup. One that is cut counts. */
static bool read_runs(Reader *reader, Buffer *rows)
{
    Line line;

    buffer_add_char(rows, '[');
    if (reader_next_line(reader, &line) && !span_starts_with(line.text, BACKUP_MARK))
        return false;
    while (reader_next_line(reader, &line)) {
        if (!line.is_unterminated && span_skip(&line.text, "run\t"))
            buffer_printf(rows, "%s%.*s", rows->length > 1 ? "," : "", SPAN_ARGS(line.text));
    }
    buffer_add_char(rows, ']');
    return true;
}

static bool check_runs(Db *db, const char *path, const char *rows, Error *error)
{
    int64_t lost;

    if (!db_ask(db, asset_text("loader/runs_lost_by_backup.sql"), PARAMS({"rows", SQL_JSONB, rows}),
                &lost, error))
        return false;
    if (lost == 0)
        return true;
    error_set(error, "%s is a backup with %" PRId64 " run%s that this warehouse lacks, and is kept",
              path, lost, plural((size_t)lost));
    error_hint(error, "check RUNSILO_HOME and RUNSILO_DB; to go on, restore it first, write to "
                      "another file, or give --force");
    return false;
}

bool backup_check_replaced(Db *db, const char *path, Error *error)
{
    if (!path_is_file(path) || span_starts_with(span_of(path), "/dev/std"))
        return true;

    Reader *reader = reader_open(path, error);
    Buffer rows = {0};
    bool ok = reader != NULL &&
              (!read_runs(reader, &rows) || check_runs(db, path, buffer_text(&rows), error));

    if (reader != NULL)
        reader_close(reader, &(Error){0});
    buffer_free(&rows);
    return ok;
}
