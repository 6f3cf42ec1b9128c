/* By NetLogger's convention, X.start and X.end bracket an activity and share a guid or their ids.
 */
#include <inttypes.h>

#include "parsers/netlogger/meaning.h"

static bool is_id(const Pair *pair)
{
    return span_ends_with(pair->key, ".id");
}

static int32_t *innermost_of(Meaning *meaning, Span activity, const BpLine *line)
{
    Span guid = bp_value(line, "guid");
    uint64_t ids = hash_bytes(guid);
    bool added;

    array_each(pair, &line->pairs) {
        if (span_is_empty(guid) && is_id(pair))
            ids += hash_bytes(pair->key) * (hash_bytes(pair->value) | 1);
    }
    meaning->scratch.length = 0;
    buffer_add_span(&meaning->scratch, activity);
    buffer_add_span(&meaning->scratch, DICT_KEY(ids));

    int32_t number = dict_add(&meaning->keys, buffer_span(&meaning->scratch), &added);
    if (added)
        array_push(&meaning->innermost, 0);
    return &meaning->innermost.items[number - 1];
}

/* ACTIVITY:GUID or ACTIVITY:ID:ID, with #2 and so on for those that come again. */
static Ident name_task(Meaning *meaning, Span activity, const BpLine *line)
{
    Buffer *name = &meaning->scratch;
    bool has_guid = !span_is_empty(bp_value(line, "guid")), added;

    name->length = 0;
    buffer_add_span(name, activity);
    array_each(pair, &line->pairs) {
        if (has_guid ? span_equals(pair->key, "guid") : is_id(pair))
            buffer_printf(name, ":%.*s", SPAN_ARGS(pair->value));
    }

    int32_t number = dict_add(&meaning->task_names, buffer_span(name), &added);
    if (added)
        array_push(&meaning->repeats, 0);
    if (++meaning->repeats.items[number - 1] > 1)
        buffer_printf(name, "#%" PRId64, meaning->repeats.items[number - 1]);
    return sink_ident(meaning->jobs.sink, "task", buffer_span(name));
}

static Ident worker_of(Meaning *meaning, const BpLine *line, Place place)
{
    Sink *sink = meaning->jobs.sink;
    Span host = bp_value(line, "host");
    Event def = event_new("runsilo.host", KIND_WORKER_DEF, NONE, place);
    bool is_new = false;

    if (span_is_empty(host))
        return 0;
    def.worker = sink_ident(sink, "worker", host);
    dict_add(&meaning->hosts, host, &is_new);
    if (is_new) {
        def.data = sink_ident(sink, "host", host);
        sink_emit(sink, &def);
    }
    return def.worker;
}

static void begin(Meaning *meaning, Span activity, const BpLine *line, Event *event)
{
    Sink *sink = meaning->jobs.sink;
    int32_t *innermost = innermost_of(meaning, activity, line);
    Opening opening = {.outer = *innermost};

    *innermost = (int32_t)meaning->openings.count + 1;
    event->kind = KIND_SPAN;
    event->seq = *innermost;
    event->worker = worker_of(meaning, line, event->place);
    event->data = sink_ident(sink, "function", activity);
    if (meaning->makes_tasks) {
        Event def = event_new("runsilo.task", KIND_TASK_DEF, NONE, event->place);
        Event start = event_new("runsilo.start", KIND_ATTEMPT_START, event->time_ns, event->place);

        def.task = start.task = opening.task = name_task(meaning, activity, line);
        def.data = sink_ident(sink, "category", activity);
        def.seq = event->seq;
        start.worker = event->worker;
        start.seq = 1;
        sink_number(sink, span_of("parents_known"), 0);
        sink_emit(sink, &def);
        sink_emit(sink, &start);
    }
    opening.event = event_held(event);
    array_push(&meaning->openings, opening);
}

static void release(Sink *sink, Opening *opening)
{
    sink_emit(sink, &opening->event);
    free((void *)opening->event.pairs);
    opening->event.pairs = NULL;
}

static void end_task(Sink *sink, const Opening *opening, const BpLine *line, Event *event)
{
    int64_t status = bp_int(line, "status");
    bool has_failed = status != NONE && status != 0;
    Event done = event_new("runsilo.done", KIND_ATTEMPT_DONE, event->time_ns, event->place);

    event->kind = KIND_ATTEMPT_END;
    event->task = done.task = opening->task;
    event->seq = done.seq = 1;
    event->value = status == (int32_t)status ? (double)status : NAN;
    done.data = sink_ident(sink, "outcome", span_of(has_failed ? "failed" : "succeeded"));
    done.peer = has_failed ? sink_ident(sink, "reason", span_of("NONZERO_STATUS")) : 0;
    sink_emit(sink, &done);
}

static void end(Meaning *meaning, Span activity, const BpLine *line, Event *event)
{
    int32_t *innermost = innermost_of(meaning, activity, line);
    Opening *opening = *innermost ? &meaning->openings.items[*innermost - 1] : NULL;

    if (opening == NULL || event->time_ns < opening->event.time_ns)
        return;
    *innermost = opening->outer;
    opening->event.dur_ns = event->time_ns - opening->event.time_ns;
    release(meaning->jobs.sink, opening);
    if (opening->task != 0)
        end_task(meaning->jobs.sink, opening, line, event);
}

void intervals_add(Meaning *meaning, const BpLine *line, Event *event)
{
    Span activity = line->name;

    if (span_drop(&activity, ".start")) {
        begin(meaning, activity, line, event);
        return;
    }
    if (span_drop(&activity, ".end"))
        end(meaning, activity, line, event);
    sink_emit(meaning->jobs.sink, event);
}

void intervals_finish(Meaning *meaning)
{
    bool has_open = false;

    array_each(opening, &meaning->openings) {
        if (opening->event.pairs != NULL) {
            release(meaning->jobs.sink, opening);
            has_open = true;
        }
    }
    if (has_open && meaning->makes_tasks)
        sink_setting(meaning->jobs.sink, "log_stops_short", span_of("yes"));
    dict_free(&meaning->keys);
    dict_free(&meaning->task_names);
    dict_free(&meaning->hosts);
    free(meaning->innermost.items);
    free(meaning->openings.items);
    free(meaning->repeats.items);
    buffer_free(&meaning->scratch);
}
