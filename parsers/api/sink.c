#include "parsers/api/sink.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/message.h"
#include "base/text.h"
#include "parsers/api/secrets.h"
#include "parsers/api/sink_state.h"

#define CYCLE_NAMES_SHOWN 10

Sink *sink_new(const Source *source, SinkOutput output)
{
    Sink *sink = xcalloc(1, sizeof(*sink));

    sink->source = source;
    sink->output = output;
    sink->progress = progress_start(source->name, source->bytes);
    return sink;
}

void sink_keep_to_era(Sink *sink, Era era)
{
    sink->era = era;
    sink->previous_ns = sink->latest_ns = NONE;
}

void sink_fail(Sink *sink, const Error *error)
{
    if (!sink->failed)
        sink->error = *error;
    sink->failed = true;
}

void sink_fail_unsorted(Sink *sink)
{
    if (!sink->failed)
        sink->totals.needs_sorting = !fail(&sink->error, "its records are out of order");
    sink->failed = true;
}

void sink_start_over(Sink *sink)
{
    if (!sink->failed)
        sink->totals.must_start_over = !fail(&sink->error, "it must be read from its start");
    sink->failed = true;
}

bool sink_has_failed(const Sink *sink)
{
    return sink->failed;
}

static void emit_about_run(Sink *sink, const char *name, Kind kind, const char *key, Span value)
{
    Event event = event_new(name, kind, NONE, (Place){0});

    event.data = sink_ident(sink, "key", span_of(key));
    sink_text(sink, span_of("value"),
              kind == KIND_SETTING && secrets_are_named_by(span_of(key)) ? span_of(SECRET_MASK)
                                                                         : value);
    sink_emit(sink, &event);
}

void sink_setting(Sink *sink, const char *key, Span value)
{
    emit_about_run(sink, "runsilo.setting", KIND_SETTING, key, value);
}

void sink_note(Sink *sink, const char *topic, const char *format, ...)
{
    char text[1024];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof(text), format, args);
    va_end(args);
    if (!sink->failed)
        say("warning: %s: %s", sink->source->name, text);
    sink_remark(sink, topic, text);
}

void sink_remark(Sink *sink, const char *topic, const char *text)
{
    emit_about_run(sink, "runsilo.note", KIND_NOTE, topic, span_of(text));
}

static void warn_of_encoding(Sink *sink)
{
    if (sink->not_utf8 != NULL)
        sink_note(
            sink, "encoding",
            "%s has bytes that are not UTF-8 text, which are stored as \\xNN; " ADVICE_ON_ENCODING,
            sink->not_utf8, sink->not_utf8);
}

static void name_any_cycle(Sink *sink)
{
    Idents cycle = cycle_among(&sink->edges, sink->idents.keys.count);
    Buffer names = {0};

    for (size_t i = 0; i < cycle.count && i < CYCLE_NAMES_SHOWN; i++)
        buffer_printf(&names, "%.*s -> ",
                      SPAN_ARGS(text_fit(sink_ident_value(sink, cycle.items[i]), 60)));
    if (cycle.count > 0)
        sink_note(sink, "cycle",
                  "its tasks depend on one another in a cycle, so none of these can run: %s%s%.*s",
                  buffer_text(&names), cycle.count > CYCLE_NAMES_SHOWN ? "... -> " : "",
                  SPAN_ARGS(text_fit(sink_ident_value(sink, cycle.items[0]), 60)));
    buffer_free(&names);
    free(cycle.items);
    free(sink->edges.items);
}

bool sink_is_resumed(const Sink *sink)
{
    return sink->is_resumed;
}

void sink_draft(Sink *sink, bool is_drafting)
{
    sink->is_drafting = is_drafting;
}

bool sink_is_drafting(const Sink *sink)
{
    return sink->is_drafting;
}

void sink_resume(Sink *sink, const Source *source, SinkOutput output)
{
    sink->source = source;
    sink->output = output;
    sink->progress = progress_start(source->name, source->bytes);
    sink->totals.events -= sink->drafts;
    sink->drafts = 0;
    sink->is_resumed = true;
    sink->is_drafting = false;
}

static bool tell_totals(const Sink *sink, SinkTotals *totals, Error *error)
{
    if (sink->failed)
        *error = sink->error;
    *totals = sink->totals;
    totals->bytes = sink->bytes_read;
    totals->era = era_of(&sink->census);
    return !sink->failed;
}

bool sink_pause(Sink *sink, SinkTotals *totals, Error *error)
{
    static const Source none = {.name = "", .shown = ""};

    sink_close_file(sink);
    status_clear();
    if (era_of(&sink->census).is_bounded)
        sink_start_over(sink);
    sink->source = &none;
    sink->file = NULL;
    return tell_totals(sink, totals, error);
}

bool sink_finish(Sink *sink, SinkTotals *totals, Error *error)
{
    sink_close_file(sink);
    name_any_cycle(sink);
    warn_of_encoding(sink);
    status_clear();
    if (sink->rejected_lines > PROBLEMS_SHOWN)
        say("warning: %s: %" PRId64 " more lines skipped", sink->source->name,
            sink->rejected_lines - PROBLEMS_SHOWN);

    bool ok = tell_totals(sink, totals, error);
    array_each(reader, &sink->readers) {
        if (*reader != NULL)
            reader_close(*reader, &(Error){0});
    }
    free(sink->readers.items);
    dict_free(&sink->idents);
    free(sink->stored_ids.items);
    free(sink->attrs.items);
    free(sink->attr_extents.items);
    buffer_free(&sink->attr_text);
    buffer_free(&sink->scratch);
    free(sink->not_utf8);
    buffer_free(&sink->masked);
    dict_free(&sink->masked_idents);
    free(sink->masked_counts.items);
    free(sink->pairs.items);
    arena_free(&sink->event_texts);
    free(sink);
    return ok;
}
