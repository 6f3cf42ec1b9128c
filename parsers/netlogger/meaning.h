/*
 * parsers/netlogger/meaning.h: gives the lines of a BP file their kinds. Each line becomes exactly
 * one event, which has its pairs. Any other event that is emitted is named runsilo.*.
 */
#ifndef PARSERS_NETLOGGER_MEANING_H
#define PARSERS_NETLOGGER_MEANING_H

#include "parsers/common/bp/line.h"
#include "parsers/common/jobs/jobs.h"

/* A line that ends in .start, and waits for its .end. */
typedef struct {
    Event event;   /* its pairs are null once it is emitted */
    int32_t outer; /* the one with the same key that was open before it, from 1 */
    Ident task;
} Opening;

/* Set `jobs.sink` and `makes_tasks`, and zero the rest. */
typedef struct {
    Jobs jobs;
    bool makes_tasks; /* the run has no jobs, so each start with its end is a task */

    ARRAY(Event) invocations; /* held until their attempts are known */
    Dict guids;               /* of pegasus.invocation.start lines */
    ARRAY(size_t) started_invocations;

    Dict keys;
    ARRAY(int32_t) innermost; /* for each key, its last open line, or 0 */
    ARRAY(Opening) openings;
    Dict task_names, hosts;
    ARRAY(int64_t) repeats; /* of each task name */
    Buffer scratch;
} Meaning;

/* Whether an event of this name tells of a workflow's jobs. */
bool is_about_jobs(Span name, const BpLine *line);

/* Emits the line's event, now or later. */
void meaning_add(Meaning *meaning, const BpLine *line, Event *event);

/* Emits what is left, and frees all. */
void meaning_finish(Meaning *meaning);

/* For meaning.c. */
void intervals_add(Meaning *meaning, const BpLine *line, Event *event);
void intervals_finish(Meaning *meaning);

#endif
