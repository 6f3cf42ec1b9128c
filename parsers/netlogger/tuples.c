/* Reads back what writer.c prints. */
#include <stdio.h>

#include "base/clock.h"
#include "base/text.h"
#include "parsers/netlogger/netlogger.h"

Place tuples_place(Sink *sink, BpLine *line, Place otherwise)
{
    Pair *last = line->pairs.count >= 2 ? array_last(&line->pairs) : NULL;
    int64_t number;

    if (last == NULL || !span_equals(last->key, "rs.line") ||
        !span_equals(last[-1].key, "rs.file") || !span_to_int(last->value, &number))
        return otherwise;
    line->pairs.count -= 2;
    return (Place){sink_ident(sink, "log", last[-1].value), (int32_t)number};
}

static void decode(BpLine *line, Buffer *room)
{
    size_t length = line->name.length;

    array_each(pair, &line->pairs)
        length += pair->value.length;
    buffer_grow(room, length);
    for (size_t i = 0; i <= line->pairs.count; i++) {
        Span *text = i < line->pairs.count ? &line->pairs.items[i].value : &line->name;
        size_t start = room->length;

        text_add_percent_decoded(room, *text);
        /* No writer of ours encodes what is not text. */
        if (text_is_clean(span_from(buffer_span(room), start)))
            *text = span_from(buffer_span(room), start);
    }
}

/* An event's own fields, as its pairs give them. */
typedef struct {
    Event event;
    struct {
        const char *name;
        Span domain, value;
        bool is_given;
    } slots[4];
    Span file;
} Fields;

static bool read_slot(Fields *fields, Span key, Span value)
{
    bool is_domain = span_skip(&key, "rs.");

    if (!is_domain && !span_drop(&key, ".id"))
        return false;
    for (size_t i = 0; i < LENGTH(fields->slots); i++) {
        if (span_equals(key, fields->slots[i].name)) {
            *(is_domain ? &fields->slots[i].domain : &fields->slots[i].value) = value;
            fields->slots[i].is_given |= !is_domain;
            return true;
        }
    }
    return false;
}

/* False if its value is not what the field takes. */
static bool read_own(Fields *fields, Span key, Span value)
{
    Event *event = &fields->event;
    int64_t number;

    if (span_equals(key, "rs.kind"))
        return (event->kind = kind_labelled(value)) != KIND_NONE;
    if (span_equals(key, "rs.seq"))
        return span_to_int(value, &event->seq);
    if (span_equals(key, "rs.ref"))
        return span_to_int(value, &event->ref);
    if (span_equals(key, "rs.dur_ns"))
        return span_to_int(value, &event->dur_ns) && llabs(event->dur_ns / 2) < LATEST_INSTANT / 2;
    if (span_equals(key, "rs.value"))
        return span_to_double(value, &event->value);
    if (span_equals(key, "rs.line") && span_to_int(value, &number))
        event->place.line = (int32_t)number;
    else if (span_equals(key, "rs.path") && span_to_int(value, &number))
        event->path = (int32_t)number;
    else if (span_equals(key, "rs.file"))
        fields->file = value;
    else if (span_equals(key, "rs.timeless"))
        event->time_ns = NONE;
    return true;
}

static void add_attr(Sink *sink, Span key, const Pair *pair)
{
    double number;

    if (!pair->is_quoted && span_to_double(pair->value, &number))
        sink_number(sink, key, number);
    else
        sink_text(sink, key, pair->value);
}

/* Keeps in the line only the pairs that were the event's own. */
static void read_pairs(Sink *sink, BpLine *line, Fields *fields, bool has_pairs)
{
    size_t kept = 0;
    Span odd_key = {0};

    array_each(pair, &line->pairs) {
        Span key = pair->key;

        if (has_pairs && !span_starts_with(key, "rs.")) {
            line->pairs.items[kept++] = *pair;
            continue;
        }
        span_skip(&key, "rs.own.");
        if (read_slot(fields, key, pair->value) || (!has_pairs && span_equals(key, "level")))
            continue;
        if (!span_starts_with(key, "rs."))
            add_attr(sink, key, pair);
        else if (span_equals(key, "rs.key"))
            odd_key = pair->value;
        else if (span_equals(key, "rs.attr"))
            add_attr(sink, odd_key, pair);
        else if (!read_own(fields, key, pair->value))
            sink_reject(sink, "%.*s cannot be \"%.*s\"", SPAN_ARGS(key), SPAN_ARGS(pair->value));
    }
    line->pairs.count = kept;
}

static void add_event(Sink *sink, BpLine *line, int64_t time_ns, Place place)
{
    Fields fields = {event_named(line->name, KIND_NONE, time_ns, (Place){0})};
    Event *event = &fields.event;
    Ident *idents[] = {&event->task, &event->worker, &event->data, &event->peer};
    const char *names[] = {"task", "worker", "data", "peer"};
    bool has_pairs = !span_is_empty(bp_value(line, "rs.pairs"));
    char domain[64];

    for (size_t i = 0; i < LENGTH(names); i++) {
        fields.slots[i].name = names[i];
        fields.slots[i].domain = span_of(names[i]);
    }
    read_pairs(sink, line, &fields, has_pairs);
    for (size_t i = 0; i < LENGTH(names); i++) {
        snprintf(domain, sizeof(domain), "%.*s",
                 SPAN_ARGS(span_until(fields.slots[i].domain, " ")));
        *idents[i] = fields.slots[i].is_given ? sink_ident(sink, domain, fields.slots[i].value) : 0;
    }
    if (!span_is_empty(fields.file))
        event->place.file = sink_ident(sink, "log", fields.file);
    else if (!span_starts_with(line->name, "runsilo."))
        event->place = place;
    if (has_pairs) {
        event->pairs = line->pairs.items;
        event->pair_count = line->pairs.count;
    }
    sink_emit(sink, event);
}

void tuples_add(Sink *sink, BpLine *line, int64_t time_ns, Place place)
{
    Buffer room = {0};

    if (!span_is_empty(bp_value(line, "rs.encoded")))
        decode(line, &room);
    if (span_equals(line->name, "rs.problem"))
        sink_problem(sink,
                     (Problem){bp_value(line, "file"), (int32_t)later(0, bp_int(line, "line")),
                               bp_value(line, "reason"), bp_value(line, "text")});
    else if (!span_starts_with(line->name, "rs."))
        add_event(sink, line, time_ns, place);
    buffer_free(&room);
}
