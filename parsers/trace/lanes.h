/* parsers/trace/lanes.h: the threads of a trace's processes, whose names may come last. */
#ifndef PARSERS_TRACE_LANES_H
#define PARSERS_TRACE_LANES_H

#include "base/dict.h"
#include "parsers/sink.h"
#include "parsers/trace/record.h"

typedef struct {
    int32_t process;
    Span id, name;
} Thread;

typedef struct {
    Span name;
    bool is_used;
    bool only_repeats; /* what other processes show too */
} Process;

/* Zeroed is empty. */
typedef struct {
    Dict process_ids, thread_ids;
    ARRAY(Process) processes;
    ARRAY(Thread) threads;
    ARRAY(Ident) workers;
    Dict name_keys;
    ARRAY(Span) thread_names;
    Arena arena;
    Buffer key;
} Lanes;

/* It moves when another is added. */
Process *lanes_process(Lanes *lanes, Span pid);

Lane lanes_thread(Lanes *lanes, Span pid, Span tid);

void lanes_name_process(Lanes *lanes, Span pid, Span name);
void lanes_name_thread(Lanes *lanes, Span pid, Span tid, Span name);

/*
 * Declares a worker for each thread, named PROCESS/THREAD, or THREAD if there is one process. Each
 * part is the name if there is one, else the id, or both where names are shared. For
 * Tracer.workers.
 */
const Ident *lanes_declare(Lanes *lanes, Sink *sink);

void lanes_free(Lanes *lanes);

#endif
