#include "parsers/described/row_times.h"

/* A format that knows of pauses takes what a duration leaves unexplained for one. */
static int64_t pause_of(const Fact *fact, const RowTimes *times)
{
    int64_t whole_ns = shifted(times->end_ns, times->start_ns, -1);
    int64_t paused_ns =
        known(fact->slots[SLOT_PAUSED].ns, shifted(whole_ns, fact->slots[SLOT_DURATION].ns, -1));

    return fact->spec->slots[SLOT_PAUSED].count > 0 && paused_ns > 0 && paused_ns <= whole_ns
               ? paused_ns
               : 0;
}

RowTimes row_times_of(const Fact *fact)
{
    const Value *slots = fact->slots;
    int64_t start = slots[SLOT_START].ns, dispatch = slots[SLOT_DISPATCH].ns;
    int64_t length = shifted(slots[SLOT_DURATION].ns, later(0, slots[SLOT_PAUSED].ns), 1);
    bool lacks_start = fact->spec->slots[SLOT_SUBMITTED].count > 0 &&
                       known(start, dispatch) == NONE && length <= 0;

    /* Of an attempt that never started, the time to be ready may be only a plan. */
    int64_t ready = lacks_start ? known(slots[SLOT_SUBMITTED].ns, slots[SLOT_READY].ns)
                                : known(slots[SLOT_READY].ns, slots[SLOT_SUBMITTED].ns);
    int64_t end = known(slots[SLOT_END].ns, shifted(ready, slots[SLOT_ELAPSED].ns, 1));
    RowTimes times = {.is_open = span_is_empty(slots[SLOT_OUTCOME].text)
                                     ? end == NONE && length == NONE
                                     : fact->outcome == NULL};

    /* An exit code can show a failure, whatever the outcome's word. */
    times.is_open &= !(fact->is_outcome_odd && fabs(slots[SLOT_EXIT_CODE].number) > 0);
    times.had_early_end =
        !times.is_open && end != NONE && end < known(start, known(dispatch, ready));
    end = times.is_open || times.had_early_end ? NONE : end;
    if (start == NONE && !lacks_start) {
        start = known(shifted(end, length, -1), dispatch);
        /* Rounded durations can put a start that is worked out before the submission. */
        start = start == NONE ? NONE : later(start, end == NONE ? ready : earlier(ready, end));
    }
    times.start_ns = start;
    times.end_ns = times.is_open ? NONE : known(end, shifted(start, length, 1));
    times.dispatch_ns = dispatch == NONE ? NONE : earlier(dispatch, start);
    times.ready_ns =
        ready == NONE ? NONE : earlier(ready, known(times.dispatch_ns, known(start, ready)));
    times.first_ns = known(times.ready_ns, known(times.dispatch_ns, known(start, times.end_ns)));
    times.last_ns = known(times.end_ns, known(start, times.ready_ns));
    times.paused_ns = pause_of(fact, &times);
    return times;
}
