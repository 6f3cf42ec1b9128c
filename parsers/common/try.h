/* parsers/common/try.h: one try of a task, for parsers that know all of it before they emit it. */
#ifndef PARSERS_COMMON_TRY_H
#define PARSERS_COMMON_TRY_H

#include "parsers/common/cctools.h"

typedef enum {
    STEP_READY,
    STEP_DISPATCH,
    STEP_SENT,
    STEP_START,
    STEP_END,
    STEP_ABORT,
    STEP_REPORTED,
    STEP_COLLECTED,
    STEP_DONE,
    STEP_COUNT,
} TryStep;

typedef struct {
    Ident task, worker;
    int32_t number; /* from 1 */
    Place place;
    int64_t at_ns[STEP_COUNT]; /* 0 for a step that is not known */
    Allocation asked, given;
    const char *outcome; /* once it is done */
    Ident reason;
    double exit_code;
} Try;

#define NEW_TRY ((Try){.asked = UNKNOWN_ALLOCATION, .given = UNKNOWN_ALLOCATION, .exit_code = NAN})

/*
 * Emits its steps, named as in SYSTEM.task.ready. One that is logged before the step that it
 * follows is moved up to that. Gives the time of the last.
 */
int64_t try_emit(Sink *sink, const char *system, const Try *try);

/* Emits the attributes that the sink has been given, as an attempt.usage or an attempt.info. */
void try_emit_facts(Sink *sink, const char *name, Kind kind, const Try *try);

#endif
