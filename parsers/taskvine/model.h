/*
 * parsers/taskvine/model.h: what is known of a run so far. The logs overlap, and any of them may
 * be missing or cut short, so each reader adds what the ones before it did not say.
 *
 * Tasks, attempts, workers and so on refer to each other by number. Numbers count from 1; 0 is
 * none.
 */
#ifndef PARSERS_TASKVINE_MODEL_H
#define PARSERS_TASKVINE_MODEL_H

#include "base/clock.h"
#include "base/dict.h"
#include "input/spill.h"
#include "parsers/common/cctools.h"
#include "parsers/taskvine/taskvine.h"

/* An instant on the manager's clock and the line that gives it. Zeroed is "not seen". */
typedef struct {
    int64_t ns;
    Place place;
} Stamp;

typedef enum {
    STATE_READY,
    STATE_RUNNING,
    STATE_WAITING_RETRIEVAL,
    STATE_RETRIEVED,
    STATE_DONE,
    STATE_COUNT,
} TaskState;

#define NO_EXIT_CODE INT32_MIN

typedef struct {
    Stamp entered[STATE_COUNT];
    int64_t commit_start_ns, commit_end_ns; /* 0 if not logged */
    int64_t start_ns, end_ns;               /* on the worker's clock; 0 if not logged */
    Place times_place;                      /* where those two stand */
    int32_t task;
    int32_t next; /* the task's next attempt */
    int32_t worker;
    Ident result; /* SUCCESS, FORSAKEN... */
    int32_t exit_code;
    int32_t requested, granted; /* in VineRun.allocations */
    int32_t usage;              /* in VineRun.usages */
    int32_t movement;           /* its first put or get */
    int32_t sandbox_mb;         /* the disk that it had filled, if it was stopped for that */
    bool is_ending_out, is_settled;
} Attempt;

typedef enum {
    ROLE_USER,
    ROLE_RECOVERY,
    ROLE_LIBRARY,
} Role;

/* How far one log has come with a task. */
typedef struct {
    int32_t attempt;
    int8_t state;
} Cursor;

typedef struct {
    int64_t id;
    Ident ident;
    Ident category;
    Place place;
    int32_t first_attempt;
    Cursor in_transactions, in_debug;
    uint8_t role;
    bool is_defined : 1; /* its task.def is out */
    bool has_files : 1;  /* so are its task.reads and task.writes */
    bool is_broken_library : 1;
    bool is_settled : 1; /* all its attempts are out for good */
} Task;

typedef enum {
    LEFT_UNASKED,
    LEFT_RELEASED,
    LEFT_IDLE,
} Farewell;

/* One connection. A worker that connects again is another Worker. */
typedef struct {
    const char *id, *address;
    const char *host, *version; /* null without debug */
    const char *leave_word;     /* null without transactions */
    Ident ident;                /* made on first use, by when the host is known if it will be */
    Stamp joined, left;
    Farewell farewell; /* as debug tells it */
    Allocation size;
    int32_t next_at_address;
    int32_t copies;                          /* the first of those that it holds or awaits */
    int64_t least_offset_ns, most_offset_ns; /* how far its clock can be ahead */
    int64_t clock_offset_ns;
} Worker;

typedef struct {
    const char *source; /* null for a temporary file or without taskgraph */
    Place place;
    int64_t bytes;      /* the last size above 0 */
    int64_t made_bytes; /* the largest of the replicas that tasks made */
    int32_t first_writer;
    int32_t maker;  /* the attempt that was last sent to write it */
    int32_t copies; /* the first of those that exist or are awaited */
    int32_t copy_count;
    bool is_known, is_settled;
    bool has_typed_writer; /* a task.writes has told its type */
} File;

typedef enum {
    MOVEMENT_PUT,     /* manager to worker */
    MOVEMENT_GET,     /* worker to manager */
    MOVEMENT_ARRIVAL, /* a worker says that it now has the file */
    MOVEMENT_LEAVE,   /* a worker goes, with all that it has */
} MovementType;

/* A record of transactions about files, held until debug has had its say. */
typedef struct {
    Stamp at;
    int64_t start_ns; /* an arrival's is on the worker's clock */
    int64_t duration_ns;
    int64_t bytes;
    Ident file;
    Ident sandbox_name; /* all that a put or get gives of the file before 7.15.6 */
    int32_t worker;
    int32_t attempt, next_of_attempt;
    uint8_t type;
    uint8_t candidates; /* files of its task that sandbox_name could mean, up to 2 */
} Movement;

typedef struct Copies Copies;

/* Where each reader has come to. */
typedef struct Transactions Transactions;
typedef struct Debug Debug;

typedef struct {
    bool expects_mini_task;
    int32_t task;         /* being described; 0 for a mini-task */
    bool debug_had_files; /* of that task */
    bool is_in_program;   /* whose name has a newline in it */
} TaskgraphPlace;

typedef struct {
    Sink *sink;
    const ParseOptions *options;
    Arena arena;

    Transactions *transactions;
    Debug *debug;
    TaskgraphPlace taskgraph;
    Buffer performance_header, performance_row;
    bool is_reading_debug, has_taskgraph;

    int64_t pid;                     /* 0 if not known yet */
    int64_t latest_ns, last_sent_ns; /* the last record of transactions; the last dispatch */
    Stamp started, ended;
    const char *version;
    bool has_own_times;             /* the performance log gave these two */
    int64_t program_ns, manager_ns; /* in the user's program, and in the manager's own work */
    Ident debug_log;                /* the file of stamps that are cut to 10 ms */
    bool debug_outlasts;            /* debug goes on where transactions stops */
    bool logs_output_sizes;         /* 7.10 gives every new output's size as 0 */
    bool has_sandbox_names;         /* before 7.15.6, transfers give no others */
    SPILLING(int64_t) milestones;   /* when transactions saw a task change state */

    Dict task_ids;
    ARRAY(Task) tasks;
    SPILLING(Attempt) attempts;
    size_t settled_attempts; /* the first so many are */
    Dict allocations;        /* keys are Allocations */
    ARRAY(const char *) usages;

    ARRAY(Worker) workers;
    Dict addresses;
    ARRAY(int32_t) first_at_address;
    Dict worker_names;

    SPILLING(File) files; /* by ident */
    SPILLING(Movement) movements;
    Copies *copies;
} VineRun;

/* These pointers last until the next of their kind is added. */
static inline Task *vine_task(const VineRun *run, int32_t number)
{
    return &run->tasks.items[number - 1];
}

static inline Attempt *vine_attempt(const VineRun *run, int32_t number)
{
    return spilling_at(&run->attempts, number - 1);
}

static inline Worker *vine_worker(const VineRun *run, int32_t number)
{
    return &run->workers.items[number - 1];
}

static inline Movement *vine_movement(const VineRun *run, int32_t number)
{
    return spilling_at(&run->movements, number - 1);
}

File *vine_file(VineRun *run, Ident ident);

/* The number of the task with TaskVine's id, which is added if it is new. */
int32_t vine_task_number(VineRun *run, int64_t id);

/* Null if that task is not known or not yet under way in the log being read. */
Attempt *vine_current_attempt(VineRun *run, int64_t id);

bool vine_state_named(Span word, TaskState *state);

/*
 * Moves a task to `state` and returns the attempt that this concerns. The stamp is the caller's to
 * set: when the second log repeats a change, the attempt already has the first log's.
 */
int32_t vine_change_state(VineRun *run, int32_t number, TaskState state);

/* Whether debug has told all of a task that transactions has. */
bool vine_logs_agree_on(const VineRun *run, int64_t id);

/* Emits the task's task.def, unless that is done for good. */
void vine_define_task(VineRun *run, int32_t number, Span command);

/* The ident of what its name starts with, such as temp, or 0. */
Ident vine_file_type(VineRun *run, Ident file);

/* Emits that a task reads or writes a file. */
void vine_link_file(VineRun *run, int32_t task, Ident file, Kind kind, Place place);

/* Notes that a task writes a file. One that writes a temporary file anew is a recovery task. */
void vine_note_writer(VineRun *run, int32_t number, Ident ident);

int32_t vine_add_worker(VineRun *run, Span id, Span address, Stamp joined);

/* The first worker that connected from `address`; next_at_address leads to later ones. */
int32_t vine_worker_at(const VineRun *run, Span address);

/* 0 for worker 0. */
Ident vine_worker_ident(VineRun *run, int32_t number);

/* "released", "idle" or "lost", of a worker that has left. */
const char *vine_leave_reason(const Worker *worker);

/* DaskVine names categories as Python prints a function, so only its name is kept. */
Ident vine_category(VineRun *run, Span name);

Ident vine_file_ident(VineRun *run, Span name);

/* Of a name in a task's sandbox as debug has it, which is percent-encoded. */
Ident vine_sandbox_name(VineRun *run, Span encoded);

bool vine_file_is(const VineRun *run, Ident file, const char *prefix);

void vine_run_free(VineRun *run);

/*
 * Emits the ending of a first try that transactions has shown to succeed. Nothing else is final so
 * early, and the server would be idle until debug is read.
 */
void vine_emit_success(VineRun *run, Attempt *attempt);

/* The steps of a parse, in order. In one that is resumed, each goes on where it stopped. */
void vine_read_transactions(VineRun *run, const SourceFile *file);
void vine_read_debug(VineRun *run, const SourceFile *file);
void vine_read_taskgraph(VineRun *run, const SourceFile *file);
void vine_read_performance(VineRun *run, const SourceFile *file);
void vine_settle_clocks(VineRun *run);
void vine_emit_attempts(VineRun *run); /* of the tasks that are not settled */

/* For a resumed parse: emits for good the tasks of which no log has more to say. */
void vine_settle_tasks(VineRun *run);

/* The time from which transactions may still have records to come about finished attempts. */
int64_t vine_unretrieved_since(const VineRun *run);

/* Each notes what only the end of its log shows, and frees its reader. */
void vine_close_transactions(VineRun *run);
void vine_close_debug(VineRun *run);

#endif
