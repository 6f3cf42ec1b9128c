#include "parsers/described/reading.h"

#include <sys/stat.h>
#include <time.h>

#include "parsers/described/emitter.h"
#include "parsers/described/table.h"

typedef struct {
    Sink *sink;
    const SourceFile *file;
    Matcher matcher;
    Emitter emitter;
    Table table;
    bool has_record;
} Log;

static void reject(void *context, Line line, const char *reason)
{
    Log *log = context;

    sink_reject_line(log->sink, log->file, line, reason);
    if (line.is_unterminated)
        sink_setting(log->sink, "log_stops_short", span_of("1"));
}

/* Null if some fact of the record can be used. An odd value says more than the lack of one. */
static const char *objection_to_record(const Matcher *matcher)
{
    array_each(fact, &matcher->facts) {
        if (emitter_objection(fact) == NULL)
            return NULL;
    }
    if (matcher->odd_values.count > 0)
        return matcher->odd_values.items[0];
    return matcher->facts.count > 0 ? emitter_objection(matcher->facts.items) : NULL;
}

static void emit_facts(Log *log, Line line)
{
    Matcher *matcher = &log->matcher;
    Place place = {sink_place(log->sink).file, line.number};
    const char *objection = NULL;

    array_each(fact, &matcher->facts) {
        do {
            const char *own = emitter_objection(fact);

            if (own == NULL)
                own = emitter_add(&log->emitter, matcher, fact, place);
            objection = objection ? objection : own;
        } while (!sink_has_failed(log->sink) && matcher_next_item(matcher, fact));
    }
    if (matcher->odd_values.count > 0 || objection != NULL)
        sink_reject_value(log->sink, log->file, line,
                          matcher->odd_values.count > 0 ? matcher->odd_values.items[0] : objection);
}

static void take_record(void *context, Line line)
{
    Log *log = context;
    Matcher *matcher = &log->matcher;
    RecordStatus status = matcher_apply(matcher, line.text);
    Error error;

    log->has_record = true;
    if (status == RECORD_RUNAWAY) {
        error_set(&error, "%s:%d: %s", log->file->shown, line.number, matcher->fault);
        error_hint(&error, "anchor it with ^, and take out repeats of repeats, such as (a+)+");
        sink_fail(log->sink, &error);
        return;
    }
    matcher_place_times(matcher);

    const char *objection = status == RECORD_READ ? objection_to_record(matcher) : matcher->fault;
    if (objection != NULL)
        reject(log, line, objection);
    else
        emit_facts(log, line);
}

static void fail_without_header(Log *log)
{
    Buffer why = {0};
    Error error;

    rows_explain_no_header(&log->table.rows, log->matcher.format, &why);
    error_set(&error, "%s: %s", log->file->shown, buffer_text(&why));
    sink_fail(log->sink, &error);
    buffer_free(&why);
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

void described_parse(const Source *source, const ParseOptions *options, Sink *sink)
{
    const LogFormat *format = source->details;
    const SourceFile *file = source->files.items;
    Log log = {sink,
               file,
               {format,
                {format, year_of(file->path), file->path},
                {options->zone ? options->zone : format->zone},
                options->era},
               {sink},
               {&log.matcher, &log, take_record, reject}};

    sink_open(sink, file);
    for (Line line; sink_next_line(sink, &line);) {
        if (format->columns.count > 0) {
            table_add_line(&log.table, line);
        } else if (!span_is_empty(span_trim(line.text))) {
            matcher_start(&log.matcher);
            take_record(&log, line);
        }
    }
    table_finish(&log.table);
    if (format->columns.count > 0 && log.table.rows.layout == LAYOUT_UNKNOWN)
        fail_without_header(&log);
    if (has_barely_begun(&log))
        sink_setting(sink, "log_stops_short", span_of("1"));
    emitter_finish(&log.emitter);
    values_tell_assumptions(&log.matcher.values, sink);
    local_clock_tell(&log.matcher.clock, sink);
    sink_setting(sink, "format_id", span_of(format->id));
    matcher_free(&log.matcher);
    rows_free(&log.table.rows);
}
