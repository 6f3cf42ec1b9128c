/* Idents, events and problems. All text is made clean and free of secrets here, once. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/message.h"
#include "base/text.h"
#include "parsers/api/secrets.h"
#include "parsers/api/sink_state.h"

/* Remembers where the first text came from that is not UTF-8, for warn_of_encoding(). */
static void add_clean(Sink *sink, Buffer *out, Span text)
{
    size_t start = out->length;

    text_add_clean(out, text);
    if (out->length - start > text.length && sink->not_utf8 == NULL)
        sink->not_utf8 = xstrdup(sink->file ? sink->file->shown : sink->source->shown);
}

/* The text without its secrets, which lasts until the next call. */
static Span masked(Sink *sink, Span text)
{
    if (!secrets_may_be_in(text))
        return text;
    sink->masked.length = 0;
    secrets_add_masked(&sink->masked, text);
    return buffer_span(&sink->masked);
}

static Span masked_value(Sink *sink, Span key, Span value)
{
    return !span_is_empty(value) && secrets_are_named_by(key) ? span_of(SECRET_MASK)
                                                              : masked(sink, value);
}

void sink_problem(Sink *sink, Problem problem)
{
    Span *texts[] = {&problem.file, &problem.reason, &problem.text};
    Buffer clean[LENGTH(texts)] = {0};

    for (size_t i = 0; i < LENGTH(texts); i++) {
        add_clean(sink, &clean[i], masked(sink, *texts[i]));
        *texts[i] = buffer_span(&clean[i]);
    }
    sink->totals.problems++;
    if (!sink->failed && sink->output.problem != NULL)
        sink->failed = !sink->output.problem(sink->output.context, &problem, &sink->error);
    for (size_t i = 0; i < LENGTH(texts); i++)
        buffer_free(&clean[i]);
}

static void reject(Sink *sink, const SourceFile *file, Line line, const char *what,
                   const char *reason)
{
    if (sink->failed || sink->is_drafting)
        return;

    Span shown_reason = masked(sink, span_of(reason));
    if (++sink->rejected_lines <= PROBLEMS_SHOWN)
        say("warning: %s:%d: %s skipped: %.*s", file->shown, line.number, what,
            SPAN_ARGS(shown_reason));
    sink_problem(sink, (Problem){span_of(file->name), line.number, span_of(reason), line.text});
}

void sink_reject_line(Sink *sink, const SourceFile *file, Line line, const char *reason)
{
    reject(sink, file, line, "line", reason);
}

void sink_reject_value(Sink *sink, const SourceFile *file, Line line, const char *reason)
{
    reject(sink, file, line, "value", reason);
}

void sink_reject_at(Sink *sink, Place place, const char *reason)
{
    array_each(file, &sink->source->files) {
        if (sink_place_in(sink, file, 0).file == place.file)
            sink_reject_line(sink, file, (Line){.number = place.line}, reason);
    }
}

void sink_reject(Sink *sink, const char *format, ...)
{
    char reason[512];
    va_list args;

    va_start(args, format);
    vsnprintf(reason, sizeof(reason), format, args);
    va_end(args);
    sink_reject_line(sink, sink->file, sink->line, reason);
}

Ident sink_ident(Sink *sink, const char *domain, Span value)
{
    bool added;

    sink->scratch.length = 0;
    buffer_add(&sink->scratch, domain);
    buffer_add_char(&sink->scratch, ' ');
    add_clean(sink, &sink->scratch, value);

    Ident ident = dict_add(&sink->idents, buffer_span(&sink->scratch), &added);
    if (added)
        array_push(&sink->stored_ids, 0);
    return ident;
}

Ident sink_numbered(Sink *sink, const char *domain, int64_t number)
{
    char digits[24];

    snprintf(digits, sizeof(digits), "%" PRId64, number);
    return sink_ident(sink, domain, span_of(digits));
}

static Span split_ident(const Sink *sink, Ident ident, Span *domain)
{
    Span value = dict_key(&sink->idents, ident);

    span_split(&value, ' ', domain);
    return value;
}

Span sink_ident_value(const Sink *sink, Ident ident)
{
    Span domain;
    return split_ident(sink, ident, &domain);
}

static void add_attr(Sink *sink, Span key, Span text, double number)
{
    size_t start = sink->attr_text.length;

    add_clean(sink, &sink->attr_text, masked_value(sink, key, text));
    array_push(&sink->attrs, (Attr){.key = key, .number = number});
    array_push(&sink->attr_extents, (Extent){start, sink->attr_text.length - start});
}

void sink_text(Sink *sink, Span key, Span text)
{
    add_attr(sink, key, text, NAN);
}

void sink_text_if_any(Sink *sink, const char *key, Span text)
{
    if (!span_is_empty(text))
        add_attr(sink, span_of(key), text, NAN);
}

void sink_exact(Sink *sink, Span key, int64_t number)
{
    sink->scratch.length = 0;
    buffer_add_int(&sink->scratch, number);
    add_attr(sink, key, buffer_span(&sink->scratch), NAN);
}

void sink_number(Sink *sink, Span key, double number)
{
    if (isfinite(number))
        add_attr(sink, key, (Span){0}, number);
}

/* Things whose names differ only in a secret stay apart, as "NAME", "NAME #2" and so on. */
static Span masked_ident_value(Sink *sink, Span domain, Span value)
{
    Span kept = masked(sink, value);
    bool is_first;

    if (span_same(kept, value))
        return value;
    sink->scratch.length = 0;
    buffer_printf(&sink->scratch, "%.*s %.*s", SPAN_ARGS(domain), SPAN_ARGS(kept));

    Span key = buffer_span(&sink->scratch);
    int32_t number = dict_add(&sink->masked_idents, key, &is_first);
    if (is_first)
        array_push(&sink->masked_counts, dict_find(&sink->idents, key) != 0);

    int32_t count = ++sink->masked_counts.items[number - 1];
    if (count > 1)
        buffer_printf(&sink->masked, " #%d", count);
    return buffer_span(&sink->masked);
}

/* Replaces a parser's ident by the output's number for it, which on first use is made known. */
static void store_ident(Sink *sink, Ident *ident)
{
    if (*ident == 0)
        return;

    Ident *stored = &sink->stored_ids.items[*ident - 1];
    if (*stored == 0) {
        Span domain = {0}, value = split_ident(sink, *ident, &domain);

        value = masked_ident_value(sink, domain, value);
        *stored = ++sink->stored_count;
        if (!sink->failed && sink->output.ident != NULL)
            sink->failed =
                !sink->output.ident(sink->output.context, *stored, domain, value, &sink->error);
    }
    *ident = *stored;
}

Ident sink_stored_ident(Sink *sink, Ident ident)
{
    store_ident(sink, &ident);
    return ident;
}

/* Replaces a text of the event that is being emitted by a clean copy of `text`, if that differs. */
static void replace_text(Sink *sink, Span *original, Span text)
{
    if (span_same(text, *original) && text_is_clean(text))
        return;
    sink->scratch.length = 0;
    add_clean(sink, &sink->scratch, text);
    *original = arena_span(&sink->event_texts, buffer_span(&sink->scratch));
}

static void clean_name_and_pairs(Sink *sink, Event *event)
{
    arena_free(&sink->event_texts);
    sink->pairs.count = 0;
    replace_text(sink, &event->name, masked(sink, event->name));
    for (size_t i = 0; i < event->pair_count; i++) {
        Pair pair = event->pairs[i];

        replace_text(sink, &pair.value, masked_value(sink, pair.key, pair.value));
        replace_text(sink, &pair.key, pair.key);
        array_push(&sink->pairs, pair);
    }
    if (event->pair_count > 0)
        event->pairs = sink->pairs.items;
}

static void forget_attrs(Sink *sink)
{
    sink->attrs.count = sink->attr_extents.count = sink->attr_text.length = 0;
}

/* Takes the absurd times out of an event. False if nothing is left of it. */
static bool keep_to_era(Sink *sink, Event *event)
{
    bool has_end = event->dur_ns != NONE, starts_in_era = era_holds(sink->era, event->time_ns);
    int64_t end_ns = (int64_t)((uint64_t)event->time_ns + (has_end ? (uint64_t)event->dur_ns : 0));

    census_add(&sink->census, event->time_ns);
    if (has_end)
        census_add(&sink->census, end_ns);
    if (starts_in_era) {
        sink->previous_ns = event->time_ns;
        sink->latest_ns = later(sink->latest_ns, event->time_ns);
    }
    if (starts_in_era && era_holds(sink->era, end_ns))
        return true;
    if (event->place.file != sink->absurd_at.file || event->place.line != sink->absurd_at.line)
        sink_reject_at(sink, event->place, ABSURD_TIME);
    sink->absurd_at = event->place;
    event->dur_ns = NONE;
    if (starts_in_era)
        return true;
    /* These carry an outcome or an exit code, which must not be lost. */
    event->time_ns = event->kind == KIND_ENGINE_STOP    ? sink->latest_ns
                     : event->kind == KIND_ATTEMPT_DONE ? sink->previous_ns
                                                        : NONE;
    return event->time_ns != NONE || event->kind == KIND_ATTEMPT_DONE ||
           event->kind == KIND_ATTEMPT_STEP;
}

static void emit_one(Sink *sink, const Event *event)
{
    Event out = *event;

    if (out.time_ns != NONE && !keep_to_era(sink, &out)) {
        forget_attrs(sink);
        return;
    }
    if (event->kind == KIND_TASK_EDGE && event->task != 0 && event->peer != 0)
        array_push(&sink->edges, (Edge){event->peer, event->task});

    store_ident(sink, &out.task);
    store_ident(sink, &out.worker);
    store_ident(sink, &out.data);
    store_ident(sink, &out.peer);
    store_ident(sink, &out.place.file);
    for (size_t i = 0; i < sink->attrs.count; i++) {
        Extent extent = sink->attr_extents.items[i];
        sink->attrs.items[i].text = (Span){sink->attr_text.data + extent.start, extent.length};
    }
    out.attrs = sink->attrs.items;
    out.attr_count = sink->attrs.count;
    out.is_settled = sink->is_resumed && !sink->is_drafting;
    sink->drafts += sink->is_drafting;
    clean_name_and_pairs(sink, &out);

    if (!sink->failed && ++sink->totals.events == INT32_MAX)
        sink->failed = !fail(&sink->error, "the run has more than 2^31 events");
    if (!sink->failed && sink->output.event != NULL)
        sink->failed = !sink->output.event(sink->output.context, &out, &sink->error);
    forget_attrs(sink);
}

/* The step at which an interval of that kind ends, if that has a kind of its own. */
static Kind closing_kind(Kind kind)
{
    if (kind == KIND_ATTEMPT_START)
        return KIND_ATTEMPT_END;
    return kind == KIND_ATTEMPT_REPORTED ? KIND_ATTEMPT_COLLECTED : KIND_NONE;
}

void sink_emit(Sink *sink, const Event *event)
{
    /* One with a ref is of format 3, and is taken apart by the migration of such tuples. */
    if (closing_kind(event->kind) == KIND_NONE || event->dur_ns == NONE || event->ref != NONE ||
        event->time_ns == NONE) {
        emit_one(sink, event);
        return;
    }

    Event opening = *event;
    Event closing = event_new("runsilo.interval.end", closing_kind(event->kind),
                              event->time_ns + event->dur_ns, event->place);

    closing.task = event->task;
    closing.seq = event->seq;
    closing.value = event->value;
    opening.dur_ns = NONE;
    opening.value = NAN;
    emit_one(sink, &opening);
    emit_one(sink, &closing);
}
