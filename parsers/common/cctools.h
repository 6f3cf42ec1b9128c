/*
 * parsers/common/cctools.h: what the transactions logs of TaskVine and Work Queue share: their
 * stamps, and their resource summaries, which are JSON of one shape:
 *
 *     {"memory":[50,"MB"],"time_input_mgr":[7.7e-05,"s"]}
 */
#ifndef PARSERS_COMMON_CCTOOLS_H
#define PARSERS_COMMON_CCTOOLS_H

#include "parsers/api/sink.h"

/* What they call MB. */
#define MEBIBYTE 1048576.0

/* What a task asks for or is given, or what a worker has. NAN where the log does not say. */
typedef struct {
    double cores, gpus, memory_bytes, disk_bytes, wall_s;
} Allocation;

#define UNKNOWN_ALLOCATION ((Allocation){NAN, NAN, NAN, NAN, NAN})

typedef struct {
    Allocation allocation;
    int64_t commit_start_ns, commit_end_ns;
    int64_t worker_start_ns, worker_end_ns; /* these four are 0 if absent */
    double monitor_start_s;                 /* NAN if absent */
    bool is_measured; /* by the resource monitor; otherwise cores and so on repeat the allocation */
} Resources;

/* A time or a duration, which they write in whole microseconds. */
bool microseconds_read(Span word, int64_t *ns);

/* Takes "EPOCH_US PID" off a line of transactions. */
bool stamp_take(Span *line, int64_t *ns, int64_t *pid);

/* False unless the whole text is a summary. */
bool resources_read(Span text, Resources *resources);

/* Sets the field named "cores", "gpus", "memory", "disk" (both in MiB) or "wall_time", if any. */
void allocation_set(Allocation *allocation, Span key, Span number);

/* These add attributes to the sink's next event, under the vocabulary's keys. */
void allocation_add_attrs(Sink *sink, const Allocation *allocation);
void measurements_add_attrs(Sink *sink, Span text);

#endif
