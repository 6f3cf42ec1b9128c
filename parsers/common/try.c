#include "parsers/common/try.h"

#include <stdio.h>

#include "base/clock.h"

static Event event_of(const Try *try, const char *name, Kind kind, int64_t time_ns)
{
    Event event = event_new(name, kind, time_ns, try->place);

    event.task = try->task;
    event.seq = try->number;
    return event;
}

static void describe(Sink *sink, const Try *try, TryStep step, Event *event)
{
    Allocation given = try->given;

    if (step == STEP_READY) {
        allocation_add_attrs(sink, &try->asked);
    } else if (step == STEP_DISPATCH) {
        event->worker = try->worker;
        event->value = given.cores;
        if (try->at_ns[STEP_SENT] != 0)
            event->dur_ns = later(0, try->at_ns[STEP_SENT] - event->time_ns);
        given.cores = NAN;
        allocation_add_attrs(sink, &given);
    } else if (step == STEP_ABORT) {
        event->data = try->reason;
    } else if (step == STEP_DONE) {
        event->data = sink_ident(sink, "outcome", span_of(try->outcome));
        event->peer = try->reason;
        event->value = try->exit_code;
    }
}

int64_t try_emit(Sink *sink, const char *system, const Try *try)
{
    static const Kind kinds[STEP_COUNT] = {
        KIND_ATTEMPT_READY,    KIND_ATTEMPT_DISPATCH,  KIND_NONE,
        KIND_ATTEMPT_START,    KIND_ATTEMPT_END,       KIND_ATTEMPT_ABORT,
        KIND_ATTEMPT_REPORTED, KIND_ATTEMPT_COLLECTED, KIND_ATTEMPT_DONE};
    int64_t now_ns = 0;

    for (TryStep step = 0; step < STEP_COUNT; step++) {
        now_ns = later(now_ns, try->at_ns[step]);
        if (try->at_ns[step] == 0 || step == STEP_SENT)
            continue;

        char name[64];
        Span word = span_from(kind_label(kinds[step]), strlen("attempt."));
        snprintf(name, sizeof(name), "%s.task.%.*s", system, SPAN_ARGS(word));

        Event event = event_of(try, name, kinds[step], now_ns);
        describe(sink, try, step, &event);
        sink_emit(sink, &event);
    }
    return now_ns;
}

void try_emit_facts(Sink *sink, const char *name, Kind kind, const Try *try)
{
    Event event = event_of(try, name, kind, NONE);

    sink_emit(sink, &event);
}
