#include "export/trace.h"

#include <inttypes.h>

#include "base/assets.h"
#include "export/cursor.h"
#include "export/overwrite.h"

typedef struct {
    FILE *out;
    bool has_events;
} ChromeFile;

static bool write_event(void *context, const PGresult *rows, int row, Error *error)
{
    ChromeFile *file = context;

    fprintf(file->out, "%s\n%s", file->has_events ? "," : "", db_text(rows, row, 0));
    file->has_events = true;
    return !ferror(file->out) || fail_errno(error, "cannot write the trace");
}

bool export_chrome(Db *db, const RunList *runs, FILE *out, Error *error)
{
    ChromeFile file = {out};
    int64_t origin_ns = 0;
    bool ok =
        db_guard_planner(db, error) &&
        db_ask(db, "SELECT coalesce(origin_ns, 0) FROM run WHERE run_id = :run_id",
               PARAMS({"run_id", SQL_INTEGER, INT_TEXT(runs->items[0].run_id)}), &origin_ns, error);

    fprintf(out,
            "{\"baseTimeNanoseconds\":%" PRId64 ",\"otherData\":{\"source\":\"" EXPORT_MARK
            "\"},\"traceEvents\":[",
            origin_ns);
    for (size_t i = 0; ok && i < runs->count; i++)
        ok =
            cursor_visit(db, asset_text("export/chrome.sql"),
                         PARAMS({"run_id", SQL_INTEGER, INT_TEXT(runs->items[i].run_id)},
                                {"nth", SQL_BIGINT, INT_TEXT((int64_t)i)},
                                {"label", SQL_TEXT, runs->count > 1 ? runs->items[i].label : NULL}),
                         write_event, &file, error);
    fputs("\n]}\n", out);
    return ok;
}

/* In MessagePack's shortest form, given that nothing below -1 is common. */
static void write_integer(FILE *out, int64_t value)
{
    int size_code = value < 0 || value > UINT32_MAX ? 3
                    : value > UINT16_MAX            ? 2
                                                    : value > UINT8_MAX;

    if (value >= -32 && value <= INT8_MAX) {
        putc((uint8_t)value, out);
        return;
    }
    putc((value < 0 ? 0xd0 : 0xcc) + size_code, out);
    for (int shift = (8 << size_code) - 8; shift >= 0; shift -= 8)
        putc((uint8_t)((uint64_t)value >> shift), out);
}

static bool write_record(void *out, const PGresult *rows, int row, Error *error)
{
    for (int i = 0; i < PQnfields(rows); i++)
        write_integer(out, db_int(rows, row, i));
    return !ferror(out) || fail_errno(error, "cannot write the trace");
}

bool export_snailtrail(Db *db, const RunList *runs, FILE *out, Error *error)
{
    if (runs->count > 1)
        return fail_usage(error, "a SnailTrail trace holds one run, and %zu match", runs->count);
    return db_guard_planner(db, error) &&
           cursor_visit(db, asset_text("export/snailtrail.sql"),
                        PARAMS({"run_id", SQL_INTEGER, INT_TEXT(runs->items[0].run_id)}),
                        write_record, out, error);
}
