/*
 * parsers/taskvine/debug.h: the state shared by the two halves of the debug log's reader. debug.c
 * reads the manager's own remarks, and debug_protocol.c its messages to and from workers.
 *
 * The user's commands are echoed into this log and can hold any word, so a line is recognised by
 * how it starts and never by what it contains.
 */
#ifndef PARSERS_TASKVINE_DEBUG_H
#define PARSERS_TASKVINE_DEBUG_H

#include "parsers/taskvine/debug_clock.h"

typedef struct {
    Ident file;
    Ident sandbox_name; /* only where a transfer needs it */
    Kind kind;          /* KIND_TASK_READS or KIND_TASK_WRITES */
    bool is_of_mini_task;
    Place place;
} Mount;

/* What is sent for a task, gathered until the change to RUNNING says that all of it went. */
typedef struct {
    int64_t task_id; /* 0 while a mini-task is described, or nothing */
    int32_t worker;
    Ident category;
    Allocation granted;
    Buffer command;
    bool provides_library;
    ARRAY(Mount) mounts;
} Dispatch;

/* What the next line is, when the one before announces it. */
typedef enum {
    NEXT_IS_STAMPED,
    NEXT_MAY_CONTINUE_COMMAND,
    NEXT_MAY_CONTINUE, /* free text, which can span lines */
    NEXT_IS_FAILURE,   /* why a transfer failed */
    NEXT_IS_RESOURCE,  /* of a worker, until "end" */
} Next;

typedef ARRAY(int32_t) WorkerList;

struct Debug {
    VineRun *run;
    DebugClock clock;
    DebugLine line;
    Next next;
    bool is_ours; /* a reused folder leaves earlier managers in this log */
    bool has_ended;
    size_t other_managers;
    const char *banner_version, *handshake_version;
    bool is_ahead; /* the line being read must wait for its twin */

    Dict addresses;
    WorkerList worker_at_address; /* the one connected now */
    Dict transfer_addresses;
    WorkerList worker_serving;
    int32_t idler; /* the worker whose last message asked to leave */

    Dispatch dispatch;
    ARRAY(Movement) transfers; /* puts and gets, in case transactions does not have them */
    int32_t subject;           /* the worker that `next` is about */
    Ident failed_file;
};

/* The time and place of the line being read, if it has no twin in transactions. */
Stamp debug_now(Debug *log);

/*
 * Fills a stamp from the line being read, or if transactions has filled it, sets the clock and
 * replays the files' movements up to there. True in the first case.
 */
bool debug_stamp(Debug *log, Stamp *stamp);

/*
 * For a line whose twin transactions lacks. True if that may be about to be written, and the line
 * is then left for the next reading of a resumed parse.
 */
bool debug_awaits_twin(Debug *log);

/* The worker connected from that address, or 0. */
int32_t debug_worker(const Debug *log, Span address);

/* Reads what follows "tx to " or "rx from ". */
void debug_read_sent(Debug *log, Span text);
void debug_read_received(Debug *log, Span text);

#endif
