/*
 * parsers/described/namesakes.h: tells apart the tasks of a table that share a name, as NAME,
 * "NAME #2" and so on, and finds the failed one that a later row is the retry of.
 */
#ifndef PARSERS_DESCRIBED_NAMESAKES_H
#define PARSERS_DESCRIBED_NAMESAKES_H

#include "base/dict.h"
#include "parsers/api/sink.h"

typedef struct Lineage Lineage;
typedef struct FailureQueue FailureQueue;

typedef struct {
    Ident task;
    int64_t end_ns;
    bool has_exit_code;
    int32_t next; /* in its queue, from 1 */
} Failure;

/* Zeroed is empty. */
typedef struct {
    ARRAY(Lineage) lineages; /* by a name's ident */
    Dict queue_keys;         /* a name and a try */
    ARRAY(FailureQueue) queues;
    ARRAY(Failure) failures;
} Namesakes;

/* A task that no row has had yet. The first of a name is that name itself. */
Ident namesakes_add(Namesakes *namesakes, Sink *sink, Ident name);

/* The task that was added last under a name, or 0. */
Ident namesakes_latest(const Namesakes *namesakes, Ident name);

/* `try` is the log's number for the attempt that failed, or 0 if it gives none. */
void namesakes_await_retry(Namesakes *namesakes, Ident name, int32_t try, Failure failure);

/* The task that an attempt with that number, ready at that time, is a retry of. Or 0. */
Ident namesakes_take_retried(Namesakes *namesakes, Ident name, int32_t try, int64_t ready_ns);

void namesakes_free(Namesakes *namesakes);

#endif
