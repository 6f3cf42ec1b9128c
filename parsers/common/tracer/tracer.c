#include "parsers/common/tracer/tracer.h"

#include <inttypes.h>

#include "base/clock.h"

/* Earlier than this, a clock counts from boot or from the trace's start. */
#define YEAR_2000 (INT64_C(946684800) * SECOND)

#define STRETCH ((size_t)1 << 18)

static const char *const fault_names[][2] = {
    [FAULT_END_ALONE] = {"end without a start", "ends without a start"},
    [FAULT_RECEIVE_ALONE] = {"receive without an earlier send", "receives without an earlier send"},
    [FAULT_SEND_ALONE] = {"send never received", "sends never received"},
    [FAULT_TO_SELF] = {"message to self", "messages to self"},
    [FAULT_CYCLE] = {"zero-length message on a cycle", "zero-length messages on a cycle"}};

void tracer_start(Tracer *tracer)
{
    static const char *const words[] = {"send", "send",  "receive", "receive", "start",
                                        "end",  "slice", "mark",    "counter"};

    tracer->activities = sorter_new(tracer->sink, activities_compare, TRACER_BATCH);
    tracer->halves = sorter_new(tracer->sink, messages_compare, TRACER_BATCH);
    tracer->reducer = tracer->screen ? reducer_new(tracer) : NULL;
    for (size_t i = 0; i < LENGTH(words); i++)
        buffer_printf(&tracer->names[i], "%s.%s", tracer->system, words[i]);
}

/* Passes on all but the last `held` records of a stream. */
void tracer_release_stretch(Tracer *tracer, size_t held)
{
    Record *records = tracer->stretch.items;
    size_t count = tracer->stretch.count;

    if (count <= held)
        return;
    if (tracer->is_stretch_disordered)
        qsort(records, count, sizeof(Record), activities_compare);
    tracer->is_stretch_disordered = false;
    for (size_t i = 0; i < count - held; i++)
        activities_add(tracer, &records[i]);
    memmove(records, records + count - held, held * sizeof(Record));
    tracer->stretch.count = held;
}

static void watch_order(Tracer *tracer, Record *record)
{
    array_reach(&tracer->lane_ns, record->lane, INT64_MIN);

    int64_t *now_ns = &tracer->lane_ns.items[record->lane];
    tracer->is_stretch_disordered |= record->time_ns < *now_ns + (record->type == RECORD_SLICE);
    *now_ns = later(*now_ns, record->time_ns);
    if (tracer->order == ORDER_BY_LANE && record->time_ns < *now_ns) {
        tracer->steps_back++;
        record->time_ns = *now_ns;
    }
}

void tracer_add(Tracer *tracer, Record record)
{
    if (tracer->order != ORDER_ANY && record.type >= RECORD_START && record.type <= RECORD_SLICE)
        watch_order(tracer, &record);

    if (tracer->records == 0 && tracer->feed != NULL)
        batches_join(tracer, &record);
    record.order = (uint32_t)tracer->records++;
    extents_add(&tracer->extents, &record, record.lane != 0 && record.type != RECORD_COUNTER);
    if (tracer->reducer == NULL) {
        sorter_add(record.type <= RECORD_RECEIVE ? tracer->halves : tracer->activities, &record);
    } else if (tracer->order == ORDER_ANY) {
        sorter_add(tracer->activities, &record);
    } else if (tracer->order == ORDER_BY_LANE) {
        activities_add(tracer, &record);
    } else {
        array_push(&tracer->stretch, record);
        if (tracer->stretch.count == STRETCH)
            tracer_release_stretch(tracer, STRETCH / 2);
    }
}

void tracer_add_mpi(Tracer *tracer, Record record, int32_t world, int32_t rank)
{
    bool is_send = record.type == RECORD_SEND, added;
    int32_t channel[] = {world, is_send ? rank + 1 : record.partner,
                         is_send ? record.partner : rank + 1, record.tag};

    if (tracer->reducer == NULL) {
        record.scope = dict_add(&tracer->channels, DICT_KEY(channel), &added);
        for (int i = 0; added && i < 2; i++)
            array_push(&tracer->channel_uses, 0);
        record.key = ++tracer->channel_uses.items[2 * (record.scope - 1) + is_send];
    }
    record.name = sink_ident(tracer->sink, "activity", span_of("DataMessage"));
    tracer_add(tracer, record);
}

bool tracer_counts_from_1970(Tracer *tracer)
{
    extents_settle(&tracer->extents);
    return tracer->extents.whole.all.last_ns > LATEST_INSTANT / 4;
}

bool tracer_keeps(Tracer *tracer, const Record *record)
{
    bool is_held = extents_hold(&tracer->extents, record);

    if (!is_held)
        sink_reject_at(tracer->sink, record->place, ABSURD_TIME);
    return is_held;
}

Event tracer_event(Tracer *tracer, const Record *record, Kind kind)
{
    Event event = event_named(buffer_span(&tracer->names[record->type]), kind,
                              record->time_ns + tracer->offset_ns, record->place);

    event.worker = tracer->lanes && record->lane ? tracer->lanes->workers.items[record->lane - 1]
                                                 : record->lane;
    event.data = record->name;
    if (record->partner != 0) {
        event.ref = record->tag;
        event.value = (double)record->bytes;
    }
    if (record->lane != 0 && event.worker == 0)
        event.kind = KIND_NONE;
    return event;
}

Event tracer_instant(Tracer *tracer, const Record *record)
{
    Kind kind = record->type <= RECORD_OFFER     ? KIND_SEND
                : record->type <= RECORD_RECEIVE ? KIND_RECEIVE
                : record->type == RECORD_COUNTER ? KIND_COUNTER
                                                 : KIND_MARK;
    Event event = tracer_event(tracer, record, kind);

    if (kind == KIND_SEND || kind == KIND_RECEIVE)
        event.seq = record->key;
    else
        event.peer = record->group;
    if (kind == KIND_COUNTER)
        event.value = record->value;
    if (record->partner != 0)
        sink_number(tracer->sink, span_of("partner"), record->partner - 1);
    else if (kind == KIND_MARK)
        arguments_give(&tracer->arguments, record->arguments, tracer->sink);
    return event;
}

void tracer_emit_instant(Tracer *tracer, const Record *record)
{
    Event event = tracer_instant(tracer, record);

    sink_emit(tracer->sink, &event);
}

void tracer_take_instant(Tracer *tracer, const Record *record)
{
    if (tracer->reducer != NULL)
        reducer_add_instant(tracer->reducer, record);
    else
        tracer_emit_instant(tracer, record);
}

void tracer_fault(Tracer *tracer, const Record *record, Fault fault)
{
    (sink_is_drafting(tracer->sink) ? tracer->drafted_faults : tracer->faults)[fault]++;
    if (tracer->rejects_in == NULL)
        return;

    Span worker = sink_ident_value(tracer->sink, tracer_event(tracer, record, KIND_NONE).worker);
    char *text = xasprintf("worker %.*s at %" PRId64 " ns", SPAN_ARGS(worker), record->time_ns);
    sink_reject_line(tracer->sink, tracer->rejects_in, (Line){span_of(text), record->place.line},
                     fault_names[fault][0]);
    free(text);
}

static void tell_faults(Tracer *tracer)
{
    Buffer list = {0};

    for (int fault = 0; fault < FAULT_COUNT; fault++) {
        int64_t count = tracer->faults[fault] + tracer->drafted_faults[fault];

        if (count > 0)
            buffer_printf(&list, "%s%" PRId64 " %s", list.length ? ", " : "", count,
                          fault_names[fault][count > 1]);
    }
    if (list.length > 0)
        sink_note(tracer->sink, "unpaired", "the activity graph leaves out %s", buffer_text(&list));
    if (tracer->steps_back > 0)
        sink_note(tracer->sink, "clock",
                  "the clock runs backwards at %" PRId64 " records, which take the time before",
                  tracer->steps_back);
    buffer_free(&list);
}

/* A bound that the log does not mark is ours, and follow mode tells the two apart by that. */
static void emit_bound(Tracer *tracer, const char *word, Kind kind, int64_t time_ns)
{
    char *name =
        xasprintf("%s.trace.%s", tracer->ending == END_UNMARKED ? "runsilo" : tracer->system, word);
    Event event = event_new(name, kind, time_ns + tracer->offset_ns, (Place){0});

    sink_emit(tracer->sink, &event);
    free(name);
}

void tracer_tell_clock(Tracer *tracer)
{
    if (tracer->extents.whole.all.first_ns + tracer->offset_ns < YEAR_2000)
        sink_setting(tracer->sink, "clock", span_of("relative"));
}

static void emit_extent(Tracer *tracer)
{
    Bounds all = tracer->extents.whole.all, in_graph = tracer->extents.whole.in_graph;

    if (in_graph.is_set && tracer->screen == NULL) {
        Event span = event_new("runsilo.trace", KIND_TRACE, in_graph.first_ns + tracer->offset_ns,
                               (Place){0});

        span.dur_ns = in_graph.last_ns - in_graph.first_ns;
        sink_emit(tracer->sink, &span);
    }
    if (!tracer->is_whole_run || !all.is_set)
        return;
    emit_bound(tracer, "start", KIND_ENGINE_START, all.first_ns);
    if (tracer->ending == END_AWAITED)
        emit_bound(tracer, "latest", KIND_NONE, all.last_ns);
    else
        emit_bound(tracer, "stop", KIND_ENGINE_STOP, all.last_ns);
    tracer_tell_clock(tracer);
}

void tracer_sum_up(Tracer *tracer)
{
    tell_faults(tracer);
    if (tracer->feed == NULL)
        emit_extent(tracer);
    if (tracer->messages == 0 && tracer->lanes != NULL && tracer->screen == NULL)
        sink_remark(tracer->sink, "messages", NO_MESSAGES_NOTE);
}

void tracer_finish(Tracer *tracer)
{
    if (tracer->feed != NULL)
        batches_prepare(tracer);
    else if (tracer->lanes != NULL)
        lanes_declare(tracer->lanes, tracer->sink);
    extents_settle(&tracer->extents);
    tracer_release_stretch(tracer, 0);
    for (Record record; !sink_has_failed(tracer->sink) && sorter_next(tracer->activities, &record);)
        activities_add(tracer, &record);
    activities_close(tracer);
    activities_free(tracer);
    sorter_free(tracer->activities);
    if (tracer->reducer != NULL)
        reducer_finish(tracer->reducer);
    messages_emit(tracer, tracer->halves);
    tracer_sum_up(tracer);
    if (tracer->feed != NULL)
        batches_commit(tracer, tracer->ending == END_AWAITED ? STREAM_CUT : STREAM_ENDED);
    reducer_free(tracer->reducer);
    if (tracer->lanes != NULL)
        lanes_free(tracer->lanes);
    for (size_t i = 0; i < LENGTH(tracer->names); i++)
        buffer_free(&tracer->names[i]);
    dict_free(&tracer->channels);
    free(tracer->channel_uses.items);
    free(tracer->stretch.items);
    free(tracer->lane_ns.items);
    free(tracer->is_start_name.items);
    arguments_free(&tracer->arguments);
}
