#include "parsers/trace/tracer.h"

#include <inttypes.h>

#include "base/clock.h"

/* Earlier than this, a clock counts from boot or from the trace's start. */
#define YEAR_2000 (INT64_C(946684800) * SECOND)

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
    tracer->first_ns = tracer->lanes_first_ns = INT64_MAX;
    tracer->last_ns = tracer->lanes_last_ns = INT64_MIN;
    for (size_t i = 0; i < LENGTH(words); i++)
        buffer_printf(&tracer->names[i], "%s.%s", tracer->system, words[i]);
}

void tracer_add(Tracer *tracer, Record record)
{
    int64_t end_ns = record.time_ns + (record.type == RECORD_SLICE ? record.dur_ns : 0);

    record.order = tracer->records++;
    tracer->first_ns = earlier(tracer->first_ns, record.time_ns);
    tracer->last_ns = later(tracer->last_ns, end_ns);
    if (record.lane != 0 && record.type != RECORD_COUNTER) {
        tracer->lanes_first_ns = earlier(tracer->lanes_first_ns, record.time_ns);
        tracer->lanes_last_ns = later(tracer->lanes_last_ns, end_ns);
    }
    sorter_add(record.type <= RECORD_RECEIVE ? tracer->halves : tracer->activities, &record);
}

Event tracer_event(Tracer *tracer, const Record *record, Kind kind)
{
    Event event = event_named(buffer_span(&tracer->names[record->type]), kind,
                              record->time_ns + tracer->offset_ns, record->place);

    event.worker =
        tracer->workers && record->lane ? tracer->workers[record->lane - 1] : record->lane;
    event.data = record->name;
    if (record->lane != 0 && event.worker == 0)
        event.kind = KIND_NONE;
    return event;
}

void tracer_fault(Tracer *tracer, const Record *record, Fault fault)
{
    tracer->faults[fault]++;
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
        int64_t count = tracer->faults[fault];

        if (count > 0)
            buffer_printf(&list, "%s%" PRId64 " %s", list.length ? ", " : "", count,
                          fault_names[fault][count > 1]);
    }
    if (list.length > 0)
        sink_note(tracer->sink, "unpaired", "the activity graph leaves out %s", buffer_text(&list));
    buffer_free(&list);
}

static void emit_bound(Tracer *tracer, const char *name, Kind kind, int64_t time_ns)
{
    Event event = event_new(name, kind, time_ns + tracer->offset_ns, (Place){0});
    sink_emit(tracer->sink, &event);
}

void tracer_finish(Tracer *tracer)
{
    activities_emit(tracer);
    sorter_free(tracer->activities);
    messages_emit(tracer);
    sorter_free(tracer->halves);
    tell_faults(tracer);
    if (tracer->lanes_first_ns <= tracer->lanes_last_ns) {
        Event span = event_new("runsilo.trace", KIND_TRACE,
                               tracer->lanes_first_ns + tracer->offset_ns, (Place){0});

        span.dur_ns = tracer->lanes_last_ns - tracer->lanes_first_ns;
        sink_emit(tracer->sink, &span);
    }
    if (tracer->is_whole_run && tracer->first_ns <= tracer->last_ns) {
        emit_bound(tracer, "runsilo.trace.start", KIND_ENGINE_START, tracer->first_ns);
        emit_bound(tracer, "runsilo.trace.stop", KIND_ENGINE_STOP, tracer->last_ns);
        if (tracer->first_ns + tracer->offset_ns < YEAR_2000)
            sink_setting(tracer->sink, "clock", span_of("relative"));
    }
    for (size_t i = 0; i < LENGTH(tracer->names); i++)
        buffer_free(&tracer->names[i]);
}
