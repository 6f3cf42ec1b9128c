/*
 * loader/parallel.h: `load --jobs`. Several processes search the same paths, each with a connection
 * of its own, and a run or an archive goes to the first that comes to it.
 */
#ifndef LOADER_PARALLEL_H
#define LOADER_PARALLEL_H

#include "loader/loader.h"
#include "parsers/discover/discover.h"

#define MOST_JOBS 64

/* Set the first fields and zero the rest. */
typedef struct {
    const Words *paths;
    Discovery *discovery; /* its on_run loads a run, and then calls parallel_tell() */
    void *context;

    /* Called in each job when its search is over. False if any of its loads failed. */
    bool (*end_job)(void *context);

    /* Called in the first process for each run that a job has dealt with. */
    void (*on_loaded)(void *context, int32_t run_id, const char *name, LoadAction action);

    int job_socket; /* to the first process, in a job; else 0 */
} ParallelLoad;

/* Waits for all the jobs, and adds what they met to the discovery's counts. */
bool parallel_load(ParallelLoad *load, size_t job_count, Error *error);

/* In a job, has the first process call on_loaded. */
void parallel_tell(const ParallelLoad *load, const LoadResult *result);

#endif
