/*
 * parsers/common/jobs/jobs.h: sorts a workflow's state changes into nodes and attempts. The DAGMan
 * parser and the NetLogger parser both feed it. Each emits the lines that it reads; at the end
 * jobs_finish() emits what no single line says, such as an attempt's outcome.
 */
#ifndef PARSERS_COMMON_JOBS_JOBS_H
#define PARSERS_COMMON_JOBS_JOBS_H

#include "base/dict.h"
#include "parsers/api/sink.h"
#include "parsers/common/jobs/change.h"

#define STDERR_TAIL_LINES 10
#define STDERR_TAIL_BYTES 2000

/* Nodes, attempts, processes and pauses are numbered from 1, and 0 is none. */

/* NAN where unknown. */
typedef struct {
    double cores, gpus, memory_bytes, disk_bytes, cpu_s;
} Amounts;

#define NO_AMOUNTS ((Amounts){NAN, NAN, NAN, NAN, NAN})

/* How many of a node's jobs may fail, and the node still succeed. */
typedef struct {
    bool is_set, is_percent;
    int64_t amount;
} Tolerance;

typedef struct {
    Ident ident;
    Place place;
    Span category, command;
    Span type;          /* Pegasus's, such as stage-in-tx */
    int64_t multiplier; /* the cores by which Pegasus multiplies its times, or 0 */
    int64_t subtasks;   /* the user's tasks in it, or NONE */
    bool has_post_script;
    bool is_done_before;    /* DAGMan was told not to run it */
    bool has_started_child; /* one that waits for it to succeed */
    Tolerance tolerance;
    int32_t last_attempt;
} Node;

/* A script, or the job between the scripts. Times and the exit code are NONE until known. */
typedef struct {
    int64_t start_ns, end_ns;
    int64_t result_ns; /* when DAGMan said how it went */
    int64_t exit_code;
    bool has_failed;
    Place place; /* of the last line about it */
} Stage;

typedef struct {
    int32_t node, previous, next;
    int32_t try_number;
    int64_t seq, cluster;
    int64_t last_ns, submit_ns, dispatch_ns;
    Stage pre, job, post;
    bool is_skipped, was_aborted, could_not_submit, has_end_event;
    bool is_on_grid, is_unlogged, has_failed_program;
    bool has_output;
    bool awaits_jobs;      /* its cluster may yet make more */
    int64_t output_number; /* the NNN of its NODE.out.NNN, or NONE */
    int32_t processes, open_processes, last_process, last_pause;
    Place place;

    /* From whichever log has them. */
    Span site, host, slot, detail, stderr_path, stderr_tail;
    Amounts asked, given, used;
} JobAttempt;

/* One of the jobs that a `queue N` submits. Most attempts have just one. */
typedef struct {
    int32_t attempt, previous;
    int64_t proc;
    int64_t start_ns, end_ns, exit_code;
    bool is_running, is_over, was_aborted;
    int32_t hold; /* the pause that it is in */
    Place place;
} Process;

/* A hold, or an execution that was cut off by one or by an eviction. */
typedef struct {
    int32_t attempt, previous;
    bool is_hold;
    int64_t from_ns, to_ns;
    int64_t resumed_ns; /* when it next executed */
    Span reason;
    Place place;
} Pause;

typedef struct {
    int32_t parent, child;
    bool is_weak;
} NodePair;

/* Set `sink` and zero the rest. */
typedef struct {
    Sink *sink;
    bool has_graph; /* a node with no edge is known to have no parent */

    Dict names;
    ARRAY(Node) nodes;
    ARRAY(JobAttempt) attempts;
    ARRAY(Process) processes;
    ARRAY(Pause) pauses;
    ARRAY(NodePair) edges;
    Dict later_processes; /* by attempt and proc, for attempts that have several */
    ARRAY(int32_t) later_process_numbers;
    bool has_engine;
    int64_t last_stop_ns, last_start_ns; /* of DAGMan */
    int64_t tolerance;                   /* of the nodes that have none of their own */
    Arena arena;
} Jobs;

/* The node of that name, which is new if need be. It moves when another is added. */
Node *jobs_node(Jobs *jobs, Span name, Place place);
Node *jobs_find_node(const Jobs *jobs, Span name);

static inline JobAttempt *jobs_attempt(const Jobs *jobs, int32_t number)
{
    return number ? &jobs->attempts.items[number - 1] : NULL;
}

static inline Node *jobs_node_of(const Jobs *jobs, const JobAttempt *attempt)
{
    return &jobs->nodes.items[attempt->node - 1];
}

/* Whether all its jobs have left the queue. */
static inline bool attempt_has_ended(const JobAttempt *attempt)
{
    return attempt->processes > 0 && attempt->open_processes == 0 && !attempt->awaits_jobs;
}

/* Takes Pegasus's number for a node's type. */
void node_set_type(Node *node, int64_t job_class);

/* Notes an edge, and makes `event` say so. */
void jobs_edge(Jobs *jobs, Span parent, Span child, Event *event);

/*
 * Notes a change, and gives `event` its kind, task and try. Returns the attempt, if it is about
 * one, which moves when another is added.
 */
JobAttempt *jobs_record(Jobs *jobs, const JobChange *change, Event *event);

/* The attempt that a change belongs to, without noting it. Null if there is none. */
JobAttempt *jobs_find_attempt(const Jobs *jobs, const JobChange *change);

/* Takes reasons and exit codes from a second log's account of a change that is noted already. */
void jobs_annotate(Jobs *jobs, JobAttempt *attempt, const JobChange *change);

/* An attempt that no log mentions, and that lasts as long as the programs added to it ran. */
JobAttempt *jobs_add_unlogged(Jobs *jobs, Span node, Place place);
void jobs_extend_unlogged(Jobs *jobs, JobAttempt *attempt, int64_t start_ns, int64_t end_ns,
                          int64_t exit_code);

/* Keeps the last lines of a job's standard error. */
void jobs_keep_stderr(Jobs *jobs, JobAttempt *attempt, Span path, Span text);

/* Whether anything went wrong in it, even if it succeeded in the end. */
bool attempt_had_trouble(const JobAttempt *attempt);

/* An attempt.step event of that type, for the caller to complete and emit. */
Event jobs_step(Jobs *jobs, const JobAttempt *attempt, const char *type, Span name, Place place);

/* Says that a node, which may be empty, runs the workflow with that uid. */
void jobs_emit_sub_workflow(Jobs *jobs, Span node, Span uid);

/* Emits the nodes, the hosts and how each attempt went, and frees all. */
void jobs_finish(Jobs *jobs);

#endif
