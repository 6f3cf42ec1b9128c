#include "parsers/described/described.h"

#include <fnmatch.h>
#include <sys/stat.h>
#include <time.h>

#include "base/assets.h"
#include "base/files.h"
#include "input/compression.h"
#include "input/unpack.h"
#include "parsers/described/emitter.h"
#include "parsers/described/rows.h"
#include "parsers/described/samples.h"

#define MOST_LINES_OF_ROW 1000

typedef struct {
    LogFormat *format;
    bool is_own;
} Known;

static ARRAY(Known) known;
static const LogFormat *chosen;

static bool add_format(const char *path, Span text, bool is_own, Error *error)
{
    char *name = path_name(path);

    *strrchr(name, '.') = '\0';
    LogFormat *format = format_read(name, path, text, error);
    bool ok = format != NULL && samples_check(format, error);
    size_t at = 0;

    while (at < known.count && strcmp(known.items[at].format->name, name) != 0)
        at++;
    if (ok) {
        array_reach(&known, at, (Known){0});
        format_free(known.items[at].format);
        known.items[at] = (Known){format, is_own};
    } else {
        format_free(format);
    }
    free(name);
    return ok;
}

static bool add_path(const char *path, bool is_named, Error *error)
{
    Strings names = {0};
    Buffer text = {0};
    bool ok = true;

    if ((span_ends_with(span_of(path), ".yaml") || span_ends_with(span_of(path), ".yml")) &&
        !path_is_folder(path))
        ok = file_read(path, &text, error) && add_format(path, buffer_span(&text), true, error);
    else if (is_named)
        ok = folder_list(path, &names, error);
    array_each(name, &names) {
        char *inside = path_join(path, *name);

        ok = ok && (**name == '.' || add_path(inside, false, error));
        free(inside);
    }
    strings_free(&names);
    buffer_free(&text);
    return ok;
}

bool formats_open(const Words *folders, Error *error)
{
    Strings listed = paths_in_variable("RUNSILO_FORMATS");
    bool ok = true;

    for (const Asset *file = NULL; ok && (file = asset_next("formats/", file)) != NULL;)
        ok = add_format(file->path, span_of(file->text), false, error);
    array_each(folder, &listed)
        ok = ok && add_path(*folder, true, error);
    array_each(folder, folders)
        ok = ok && add_path(*folder, true, error);
    strings_free(&listed);
    return ok;
}

bool formats_are_open(void)
{
    return known.count > 0;
}

const Parser *formats_choose(const char *name)
{
    array_each(own, &known) {
        if (strcmp(own->format->name, name) == 0) {
            chosen = own->format;
            return own->is_own ? &own_formats_parser : &built_in_formats_parser;
        }
    }
    return NULL;
}

void formats_list(Buffer *out, bool as_titles, const char *before, const char *after)
{
    array_each(own, &known) {
        if (chosen == NULL || chosen == own->format)
            buffer_printf(out, "%s%s%s", before, as_titles ? own->format->title : own->format->name,
                          after);
    }
}

static bool has_fitting_name(const LogFormat *format, Span name)
{
    Span plain = name_without_compression(name);
    char *text = xstrndup(plain.data, plain.length);
    bool fits = format->globs.count == 0;

    array_each(glob, &format->globs)
        fits |= fnmatch(*glob, text, FNM_CASEFOLD) == 0;
    free(text);
    return fits;
}

static bool fits(const LogFormat *format, Span name, Span head)
{
    Matcher matcher = {format};
    Rows rows = {0};
    bool is_table = format->columns.count > 0, is_seen = false;

    if (!has_fitting_name(format, name) ||
        (format->detect != NULL && pattern_match(format->detect, head, 0) != MATCH_YES))
        return false;
    if (format->detect != NULL && !is_table)
        return true;
    for (int n = 0; !is_seen && n < ROWS_BEFORE_HEADER && !span_is_empty(head); n++) {
        Span line;

        span_next_line(&head, &line);
        matcher_start(&matcher);
        if (is_table)
            rows_take(&rows, &matcher, line);
        is_seen = is_table ? rows.separator != 0 : matcher_recognises(&matcher, line);
    }
    matcher_free(&matcher);
    rows_free(&rows);
    return is_seen;
}

static LogFormat *format_for(Span name, Span head, bool is_own, bool is_named)
{
    /* A format's own file has lines of that format, as samples. */
    if (span_ends_with(name, ".yaml") || span_ends_with(name, ".yml"))
        return NULL;
    array_each(own, &known) {
        if (own->is_own == is_own && (chosen == NULL || chosen == own->format) &&
            ((chosen != NULL && is_named) || fits(own->format, name, head)))
            return own->format;
    }
    return NULL;
}

static void find_for(Folder *folder, const Parser *parser)
{
    bool is_own = parser == &own_formats_parser, has_any = false;

    array_each(own, &known)
        has_any |= own->is_own == is_own;
    array_each(entry, &folder->entries) {
        if (!has_any || !entry->is_file || entry->is_claimed || folder_is_owned(folder))
            continue;

        Span head = folder_head(folder, entry);
        LogFormat *format = unpack_recognises(head) ? NULL
                                                    : format_for(span_of(entry->name), head, is_own,
                                                                 folder->is_partial);
        Source *source = format ? folder_add_lone_file(folder, entry, parser, NULL) : NULL;
        if (source != NULL) {
            source->details = format;
            source->system = format->system;
            source->format_id = format->id;
        }
    }
}

typedef struct {
    Sink *sink;
    const SourceFile *file;
    Matcher matcher;
    Emitter emitter;
    Rows rows;
    Buffer row; /* while it is open inside quotes */
    int32_t first_line;
    bool has_record;
} Log;

static void reject(Log *log, Line line, const char *reason)
{
    sink_reject_line(log->sink, log->file, line, reason);
    if (line.is_unterminated)
        sink_setting(log->sink, "log_stops_short", span_of("1"));
}

static void take_record(Log *log, Line line)
{
    Matcher *matcher = &log->matcher;
    RecordStatus status = matcher_apply(matcher, line.text);
    Place place = {sink_place(log->sink).file, line.number};
    Error error;

    log->has_record = true;
    if (status == RECORD_RUNAWAY) {
        error_set(&error, "%s:%d: %s", log->file->shown, line.number, matcher->fault);
        error_hint(&error, "anchor it with ^, and take out repeats of repeats, such as (a+)+");
        sink_fail(log->sink, &error);
    } else if (status != RECORD_READ) {
        reject(log, line, matcher->fault);
    }
    for (size_t i = 0; status == RECORD_READ && i < matcher->facts.count; i++)
        emitter_add(&log->emitter, matcher, &matcher->facts.items[i], place);
}

static void take_row(Log *log, Line line)
{
    int32_t last_line = line.number;

    if (log->row.length > 0) {
        buffer_printf(&log->row, "\n%.*s", SPAN_ARGS(line.text));
        line = (Line){buffer_span(&log->row), log->first_line, line.is_unterminated};
    }

    RowStatus status = rows_take(&log->rows, &log->matcher, line.text);
    if (status == ROW_OPEN && last_line - line.number < MOST_LINES_OF_ROW) {
        if (log->row.length == 0)
            buffer_add_span(&log->row, line.text);
        log->first_line = line.number;
        return;
    }
    if (status == ROW_OPEN || status == ROW_FAULTY)
        reject(log, line, status == ROW_OPEN ? "a quote is never closed" : log->matcher.fault);
    else if (status == ROW_SHORT && line.is_unterminated)
        reject(log, line, "the file stops inside this row");
    else if (status != ROW_NONE)
        take_record(log, line);
    log->row.length = 0;
}

static void fail_without_header(Log *log)
{
    Buffer names = {0};
    Error error;

    array_each(column, &log->matcher.format->columns)
        buffer_printf(&names, "%s%.*s", names.length ? ", " : "", SPAN_ARGS(column->items->text));
    error_set(&error, "%s: no line is a header with the columns %s", log->file->shown,
              buffer_text(&names));
    sink_fail(log->sink, &error);
    buffer_free(&names);
}

static void tell_assumptions(Sink *sink, const Matcher *matcher)
{
    if (matcher->is_relative)
        sink_setting(sink, "clock", span_of("relative"));
    if (matcher->bare_times > 0 && matcher->day_like_times == matcher->bare_times)
        sink_note(sink, "unit",
                  "its times are taken for seconds, but look like a spreadsheet's days: save them "
                  "as dates, or give `time: {unit: s}` in %s",
                  matcher->format->path);
    if (matcher->lacked_zone)
        sink_note(sink, "zone", "its times have no zone and are taken for UTC; --tz gives one");
    if (matcher->lacked_year)
        sink_note(sink, "year", "its dates have no year, so that of the file is taken: %d",
                  matcher->year);
    if (matcher->lacked_order)
        sink_note(sink, "order",
                  "no date in it tells days from months, so the month is taken to come first; "
                  "`time: {order: dmy}` in %s says otherwise",
                  matcher->format->path);
}

static int year_of(const char *path)
{
    struct stat status;
    struct tm utc;

    return stat(path, &status) == 0 && gmtime_r(&status.st_mtime, &utc) ? utc.tm_year + 1900 : 1970;
}

/* Whether the log ends before the first row, or before the engine that it tells of has started. */
static bool has_barely_begun(const Log *log)
{
    array_each(rule, &log->matcher.format->rules) {
        array_each(event, &rule->events) {
            if (event->kind == KIND_ENGINE_STOP && !log->emitter.has_engine)
                return true;
        }
    }
    return !log->has_record;
}

static void parse(const Source *source, const ParseOptions *options, Sink *sink)
{
    const LogFormat *format = source->details;
    const SourceFile *file = source->files.items;
    Log log = {
        sink,
        file,
        {format, options->zone ? options->zone : format->zone, year_of(file->path), file->path},
        {sink}};

    sink_open(sink, file);
    for (Line line; sink_next_line(sink, &line);) {
        matcher_start(&log.matcher);
        if (format->columns.count > 0)
            take_row(&log, line);
        else if (!span_is_empty(span_trim(line.text)))
            take_record(&log, line);
    }
    if (log.row.length > 0)
        reject(&log, (Line){buffer_span(&log.row), log.first_line, true},
               "a quote is never closed");
    if (format->columns.count > 0 && log.rows.separator == 0)
        fail_without_header(&log);
    if (has_barely_begun(&log))
        sink_setting(sink, "log_stops_short", span_of("1"));
    emitter_finish(&log.emitter);
    tell_assumptions(sink, &log.matcher);
    sink_setting(sink, "format_id", span_of(format->id));
    matcher_free(&log.matcher);
    rows_free(&log.rows);
    buffer_free(&log.row);
}

static bool wants_own(Span name, Span head)
{
    return format_for(name, head, true, false) != NULL;
}

static bool wants_built_in(Span name, Span head)
{
    return format_for(name, head, false, false) != NULL;
}

static void find_own(Folder *folder)
{
    find_for(folder, &own_formats_parser);
}

static void find_built_in(Folder *folder)
{
    find_for(folder, &built_in_formats_parser);
}

const Parser own_formats_parser = {NULL, NULL, wants_own, find_own, parse};
const Parser built_in_formats_parser = {NULL, NULL, wants_built_in, find_built_in, parse};
