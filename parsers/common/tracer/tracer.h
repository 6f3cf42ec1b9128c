/*
 * parsers/common/tracer/tracer.h: takes a trace's records in any order, pairs starts with ends and
 * sends with receives, and emits spans and messages. docs/dataflow.md has the rules, R1 to R3.
 */
#ifndef PARSERS_COMMON_TRACER_TRACER_H
#define PARSERS_COMMON_TRACER_TRACER_H

#include "parsers/api/feed.h"
#include "parsers/api/screen.h"
#include "parsers/common/tracer/arguments.h"
#include "parsers/common/tracer/extent.h"
#include "parsers/common/tracer/lanes.h"
#include "parsers/common/tracer/reducer.h"
#include "parsers/common/tracer/sorter.h"

/* The note on a run whose log has activities but no messages between them. */
#define NO_MESSAGES_NOTE \
    "the log has no message times, so critical participation does not apply; busy shares do"

typedef enum {
    FAULT_END_ALONE,
    FAULT_RECEIVE_ALONE,
    FAULT_SEND_ALONE,
    FAULT_TO_SELF,
    FAULT_CYCLE,
    FAULT_COUNT,
} Fault;

typedef enum {
    ORDER_ANY,
    ORDER_BY_LANE, /* each lane's records come in order */
    ORDER_HOPED,   /* sorting it in stretches may do, and if not it is read again */
    ORDER_PIPED,   /* it cannot be read again */
} Order;

typedef enum {
    END_UNMARKED, /* the format does not show where the run ends */
    END_AWAITED,
    END_SEEN,
} Ending;

typedef struct Stack Stack;

/* How far a trace has been fed. */
typedef struct {
    int64_t stored_calls; /* by an earlier collector of the same stream */
    int64_t committed_records;
    int64_t due_ns; /* when the next batch may go */
    bool is_offset_used;
    int64_t offset_ns;
} Batching;

/* What a settled event has taken for granted. */
typedef struct {
    int64_t offset_ns;
    bool is_zero_absurd;
    size_t lanes;
    uint64_t workers; /* a hash of the idents of so many lanes */
} Basis;

typedef struct {
    int restarts; /* as in ParseOptions */
    bool has_settled;
    Basis basis;
} Drafting;

typedef struct SavedActivities SavedActivities;

struct Tracer {
    Sink *sink;
    const char *system;
    bool overlaps;                /* a lane's activities need not nest */
    bool is_piped;                /* so it ends when that closes */
    bool is_whole_run;            /* its first and last records are the run's start and stop */
    const SourceFile *rejects_in; /* if given, each fault is a problem of this file as well */
    Lanes *lanes;                 /* null if a lane is its ident */
    Screen *screen;               /* if given, with `lanes`, only anomalies are kept */
    Feed *feed;                   /* if given, with `screen`, it is emitted in batches */
    Order order;
    bool renames_ends; /* an end with a name that no start has closes the innermost activity */

    /* These may be set until it is finished. */
    int64_t offset_ns;
    Ending ending;

    Sorter *activities, *halves;
    ARRAY(Record) stretch; /* of a stream */
    ARRAY(int64_t) lane_ns;
    bool is_stretch_disordered;
    ARRAY(Stack) stacks;
    Dict paths;
    ARRAY(bool) is_path_declared;
    Reducer *reducer;
    Dict channels;
    ARRAY(int64_t) channel_uses;
    int64_t records;
    Batching batching;
    Drafting drafting;
    Extents extents;
    Arguments arguments;
    ARRAY(bool) is_start_name; /* by ident */
    int64_t messages, faults[FAULT_COUNT], drafted_faults[FAULT_COUNT], steps_back, open_count;
    Buffer open_names, names[RECORD_COUNTER + 1];
};

void tracer_start(Tracer *tracer);

/* Its times must lie within LATEST_INSTANT of 1970. */
void tracer_add(Tracer *tracer, Record record);

/*
 * Adds a send or a receive whose `partner`, `tag` and `bytes` are set. MPI delivers in order, so
 * the nth receive of a tag between two ranks of a `world` is of the nth send.
 */
void tracer_add_mpi(Tracer *tracer, Record record, int32_t world, int32_t rank);

/* Whether the records so far are on the Unix clock, whatever base the trace may give for them. */
bool tracer_counts_from_1970(Tracer *tracer);

/* For a Tail, with the tracer as its context: feeds a batch if one is due. */
bool tracer_awaits_more(void *tracer, int64_t still_ns);

/* Ends a reading of a resumed parse. What the parser emits after this is drafts too. */
void tracer_emit_so_far(Tracer *tracer);

/* Declares the lanes, emits all, and frees the tracer and the lanes. */
void tracer_finish(Tracer *tracer);

/* ---- Between its own files ---- */

/* Whether it is going over calls that an earlier collector has stored. */
bool tracer_is_behind(const Tracer *tracer);

void tracer_release_stretch(Tracer *tracer, size_t held);
void tracer_tell_clock(Tracer *tracer);
void tracer_sum_up(Tracer *tracer);
Event tracer_event(Tracer *tracer, const Record *record, Kind kind);
bool tracer_keeps(Tracer *tracer, const Record *record); /* if not, it is a problem */
void tracer_fault(Tracer *tracer, const Record *record, Fault fault);
void tracer_take_instant(Tracer *tracer, const Record *record);
Event tracer_instant(Tracer *tracer, const Record *record); /* gives the sink its pairs too */
void tracer_emit_instant(Tracer *tracer, const Record *record);

int activities_compare(const void *a, const void *b);
void activities_add(Tracer *tracer, const Record *record);
void activities_close(Tracer *tracer); /* emits those that are still open */
void activities_free(Tracer *tracer);

/* What is added between these two leaves no trace. */
SavedActivities *activities_save(const Tracer *tracer);
void activities_restore(Tracer *tracer, SavedActivities *saved);

void batches_join(Tracer *tracer, const Record *first);
void batches_prepare(Tracer *tracer);
void batches_commit(Tracer *tracer, StreamState state);

int messages_compare(const void *a, const void *b);
void messages_emit(Tracer *tracer, Sorter *halves); /* and frees them */

#define TRACER_BATCH ((size_t)1 << 19)

#endif
