/* parsers/common/jobs/change.h: a change in the state of a DAG node, whichever log it stands in. */
#ifndef PARSERS_COMMON_JOBS_CHANGE_H
#define PARSERS_COMMON_JOBS_CHANGE_H

#include "parsers/api/tuple.h"

typedef enum {
    JOB_OTHER, /* kept, but it changes nothing */
    DAGMAN_STARTED,
    DAGMAN_FINISHED,
    PRE_STARTED,
    PRE_TERMINATED,
    PRE_SUCCESS,
    PRE_FAILURE,
    PRE_SKIPPED,
    JOB_SUBMIT_FAILED,
    CLUSTER_SUBMITTED, /* its jobs are made a few at a time, until it is removed */
    CLUSTER_REMOVED,
    JOB_SUBMITTED,
    JOB_GRID_SUBMITTED,
    JOB_EXECUTING,
    JOB_EVICTED, /* or otherwise sent back to the queue */
    JOB_HELD,
    JOB_RELEASED,
    JOB_TERMINATED,
    JOB_ABORTED,
    JOB_SUCCESS,
    JOB_FAILURE,
    POST_STARTED,
    POST_TERMINATED,
    POST_SUCCESS,
    POST_FAILURE,
} JobState;

/* What is unknown is NONE or empty. */
typedef struct {
    int64_t time_ns;
    JobState state;
    Span node;             /* empty for what DAGMan says of itself */
    int64_t cluster, proc; /* HTCondor's id of the job */
    int64_t seq;           /* numbers attempts across the workflow */
    int64_t exit_code;     /* minus the signal, if one ended it */
    Span site;
    Span reason; /* of a hold, an eviction or a removal */
} JobChange;

static inline JobChange change_new(int64_t time_ns, JobState state, Span node)
{
    return (JobChange){time_ns, state, node, NONE, NONE, NONE, NONE};
}

/* The state that a word of jobstate.log or dagman.out, such as JOB_HELD, stands for. Any case. */
JobState job_state_named(Span word);

/* Reads CLUSTER.PROC, CLUSTER.PROC.SUBPROC or CLUSTER. Leaves the change alone if it is none. */
bool change_read_job_id(JobChange *change, Span id);

/* Reads jobstate.log's fourth field, which on a line that gives a result may be the exit code. */
void change_read_id_or_code(JobChange *change, Span field);

/* A wait status as an exit code. -1, for a program that could not start, stays so. */
int64_t exit_code_of_status(int64_t status);

#endif
