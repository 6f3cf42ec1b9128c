/* parsers/common/tracer/lanes.h: the threads of a trace's processes, whose names may come last. */
#ifndef PARSERS_COMMON_TRACER_LANES_H
#define PARSERS_COMMON_TRACER_LANES_H

#include "base/dict.h"
#include "parsers/api/sink.h"
#include "parsers/common/tracer/record.h"

typedef struct {
    int32_t process;
    Span id, name;
} Thread;

typedef struct {
    Span name, host;
    Span rank;         /* if it has one */
    Ident program;     /* where a trace has several */
    ARRAY(Pair) facts; /* about its host */
    bool is_used;
    bool only_repeats; /* what other processes show too */
} TracedProcess;

/* Zeroed is empty. */
typedef struct {
    Dict process_ids, thread_ids;
    ARRAY(TracedProcess) processes;
    ARRAY(Thread) threads;
    ARRAY(Ident) workers; /* once declared: by lane less 1, with 0 for one that only repeats */
    Dict name_keys;
    ARRAY(Span) thread_names;
    bool is_changed; /* since it was last declared */
    Arena arena;
    Buffer key;
} Lanes;

/* It moves when another is added. */
TracedProcess *lanes_process(Lanes *lanes, Span pid);

Lane lanes_thread(Lanes *lanes, Span pid, Span tid);

void lanes_name_process(Lanes *lanes, Span pid, Span name);
void lanes_name_thread(Lanes *lanes, Span pid, Span tid, Span name);

/* Makes a process a rank of a program, which may be 0. */
void lanes_rank_process(Lanes *lanes, Span pid, Span rank, Ident program);

/* `key` is not copied. The key "host" names its host. */
void lanes_add_fact(Lanes *lanes, Span pid, const char *key, Span value);

Ident lanes_program(const Lanes *lanes, Lane lane);

/*
 * Declares a worker for each thread, named PROCESS/THREAD, or THREAD if there is one process. Each
 * part is the name if there is one, else the id, or both where names are shared.
 */
void lanes_declare(Lanes *lanes, Sink *sink);

/*
 * The same for a feed, if anything has changed. A name may change too, so a worker's ident is the
 * slot of its definition, and PROCESS/THREAD is the attribute `label`.
 */
void lanes_declare_so_far(Lanes *lanes, Sink *sink);

void lanes_free(Lanes *lanes);

#endif
