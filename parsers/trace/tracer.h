/*
 * parsers/trace/tracer.h: takes a trace's records in any order, pairs starts with ends and sends
 * with receives, and emits spans and messages. docs/dataflow.md has the rules, R1 to R3.
 */
#ifndef PARSERS_TRACE_TRACER_H
#define PARSERS_TRACE_TRACER_H

#include "parsers/trace/sorter.h"

typedef enum {
    FAULT_END_ALONE,
    FAULT_RECEIVE_ALONE,
    FAULT_SEND_ALONE,
    FAULT_TO_SELF,
    FAULT_CYCLE,
    FAULT_COUNT,
} Fault;

typedef struct {
    Sink *sink;
    const char *system;
    bool ends_by_name; /* an end closes a start of its own name, and not just the latest */
    bool is_whole_run; /* its first and last records are the run's start and stop */
    const SourceFile *rejects_in; /* if given, each fault is a problem of this file as well */

    /* These may be set until it is finished. */
    const Ident *workers; /* by lane less 1, with 0 for a lane that only repeats others; or null if
                             a lane is its ident */
    int64_t offset_ns;

    Sorter *activities, *halves;
    uint32_t records;
    int64_t first_ns, last_ns;
    int64_t lanes_first_ns, lanes_last_ns; /* of the records that are in the graph */
    int64_t messages, faults[FAULT_COUNT];
    Buffer names[RECORD_COUNTER + 1];
} Tracer;

void tracer_start(Tracer *tracer);

/* Its times must lie within LATEST_INSTANT of 1970. */
void tracer_add(Tracer *tracer, Record record);

/* Emits all, and frees the tracer. */
void tracer_finish(Tracer *tracer);

/* ---- Between its own files ---- */

Event tracer_event(Tracer *tracer, const Record *record, Kind kind);
void tracer_fault(Tracer *tracer, const Record *record, Fault fault);

int activities_compare(const void *a, const void *b);
void activities_emit(Tracer *tracer);

int messages_compare(const void *a, const void *b);
void messages_emit(Tracer *tracer);

#define TRACER_BATCH ((size_t)1 << 19)

#endif
