/*
 * cli/jobs.h: `load --jobs`. Several processes search the same paths, each with a connection of its
 * own, and a run or an archive goes to the first that comes to it.
 */
#ifndef CLI_JOBS_H
#define CLI_JOBS_H

#include "cli/loading.h"

#define MOST_JOBS 64

/* Like cli_discover(). The first process only gathers the others' rows. */
bool jobs_discover(Loading *loading, Discovery *discovery, size_t count, Error *error);

/* In a job, sends the first process a row for cli_write_action(). */
void jobs_tell(const Loading *loading, const LoadResult *result);

#endif
