#include "export/overwrite.h"

#include "base/assets.h"
#include "base/files.h"
#include "base/text.h"
#include "input/unpack.h"
#include "parsers/described/described.h"
#include "parsers/discover/discover.h"

static bool stop_at_run(void *context, const Source *source)
{
    (void)context, (void)source;
    return false;
}

static void ignore_failure(void *context, const Error *error)
{
    (void)context, (void)error;
}

static bool holds_run(const char *path)
{
    Discovery discovery = {.on_run = stop_at_run, .on_failure = ignore_failure};

    if (!formats_are_open())
        formats_open(&(Words){0}, &(Error){0});
    discover(&discovery, &path, 1);
    discovery_free(&discovery);
    return discovery.runs > 0;
}

static bool is_foreign_log(const char *path)
{
    Buffer head = {0};

    reader_head(path, &head, &(Error){0});

    Span start = buffer_span(&head);
    bool is_export = span_contains(start, EXPORT_MARK) || span_contains(start, " event=rs.run ") ||
                     span_starts_with(start, "<!doctype html>");
    bool answer = !is_export && (unpack_recognises(start) || holds_run(path));

    buffer_free(&head);
    return answer;
}

static bool is_stored_log(Db *db, const char *path, int64_t *answer, Error *error)
{
    Buffer clean = {0};

    text_add_clean(&clean, span_of(path));

    bool ok = db_ask(db, asset_text("export/is_stored_log.sql"),
                     PARAMS({"path", SQL_TEXT, buffer_text(&clean)}), answer, error);
    buffer_free(&clean);
    return ok;
}

bool overwrite_check(Db *db, const char *path, Error *error)
{
    int64_t is_stored = false;

    if (db != NULL && !is_stored_log(db, path, &is_stored, error))
        return false;
    if (!is_stored && !is_foreign_log(path))
        return true;
    error_set(error, "%s is a log, and is not overwritten", path);
    error_hint(error, "write to another file, or remove that one first");
    return false;
}
