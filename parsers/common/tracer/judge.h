/*
 * parsers/common/tracer/judge.h: the models of a reduced trace's functions. A model may change its
 * mind, so each has a reserve of the slowest calls that were dropped.
 */
#ifndef PARSERS_COMMON_TRACER_JUDGE_H
#define PARSERS_COMMON_TRACER_JUDGE_H

#include "base/dict.h"
#include "parsers/api/screen.h"
#include "parsers/common/tracer/call.h"

typedef struct {
    Calls reserve; /* a heap, with the quickest first */
    size_t room;
    int64_t slowest_ns; /* in the reserve */
    int64_t calls, fitted_calls;
    int64_t kept_anomalies;
    bool has_anomaly, has_example;
} Docket;

/* Zeroed is empty. */
typedef struct {
    Dict keys;
    Models models;
    ARRAY(Docket) dockets; /* one for each */
    int64_t calls;
} Judge;

/* The index of a function's model. */
int32_t judge_model(Judge *judge, Ident program, Ident function);

/* Adds a call that has ended to its model. */
void judge_count(Judge *judge, const Call *call);

/* Has the screen fit the models that have changed enough, or with `is_final`, all of them. */
void judge_fit(Judge *judge, Screen *screen, Sink *sink, bool is_final);

static inline bool judge_flags(const Judge *judge, const Call *call)
{
    return call->dur_ns != NONE &&
           (double)call_exclusive_ns(call) > judge->models.items[call->model].cut_ns;
}

/* Offers the reserve a call that has ended, and is not kept. */
void judge_reserve(Judge *judge, const Call *call);

/* Moves to `out` the reserve's calls that are now flagged. */
void judge_release(Judge *judge, Calls *out);

/* Moves to `out` those that are likeliest to be flagged once other ranks have had their say. */
void judge_release_suspects(Judge *judge, Calls *out);

/* Emits each model. Gives how many calls they flag at least, beyond the `kept_anomalies`. */
int64_t judge_emit(const Judge *judge, Sink *sink);

void judge_free(Judge *judge);

#endif
