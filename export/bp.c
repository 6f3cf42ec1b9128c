#include "export/bp.h"

#include "base/dict.h"
#include "export/replay.h"
#include "parsers/common/bp/writer.h"

static bool write_run(Db *db, int32_t run_id, const Source *source, FILE *out, Error *error)
{
    BpWriter *writer = bp_writer_new(out, source);
    bool ok = replay_run(db, run_id, bp_writer_output(writer), error);

    bp_writer_finish(writer, ok);
    return ok;
}

bool export_bp_lines(Db *db, int32_t run_id, FILE *out, Error *error)
{
    return write_run(db, run_id, NULL, out, error);
}

/* `rows` has a row for each of a run's tags. Moves *row past them. */
static Source describe(const PGresult *rows, int *row)
{
    int64_t run_id = db_int(rows, *row, 0);
    Source source = {.name = xstrdup(db_text(rows, *row, 1)),
                     .system = db_text(rows, *row, 2),
                     .uid = xstrdup(db_text(rows, *row, 3)),
                     .bytes = db_int(rows, *row, 4)};

    for (; *row < PQntuples(rows) && db_int(rows, *row, 0) == run_id; ++*row) {
        if (db_text(rows, *row, 5) != NULL)
            source_add_tag(&source, span_of(db_text(rows, *row, 5)),
                           span_of(db_text(rows, *row, 6)));
    }
    return source;
}

bool export_bp(Db *db, const RunList *runs, FILE *out, Error *error)
{
    Dict written = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < runs->count; i++) {
        PGresult *rows = db_query(
            db,
            "SELECT run_id, name, system, uid, log_bytes, tag.key, tag.value"
            " FROM run LEFT JOIN jsonb_each_text(tags) AS tag ON TRUE"
            " WHERE run_id = ANY(run_family(:run_id)) ORDER BY run_id <> :run_id, run_id, tag.key",
            PARAMS({"run_id", SQL_INTEGER, INT_TEXT(runs->items[i].run_id)}), error);

        ok = rows != NULL;
        for (int row = 0; ok && row < PQntuples(rows);) {
            int32_t run_id = (int32_t)db_int(rows, row, 0);
            Source source = describe(rows, &row);
            bool is_new;

            dict_add(&written, DICT_KEY(run_id), &is_new);
            ok = !is_new || write_run(db, run_id, &source, out, error);
            source_free(&source);
        }
        PQclear(rows);
    }
    dict_free(&written);
    return ok;
}
