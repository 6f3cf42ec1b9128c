/* parsers/dagman/jobstate.h: jobstate.log, as DAGMan, pegasus-monitord and tailstatd write it. */
#ifndef PARSERS_DAGMAN_JOBSTATE_H
#define PARSERS_DAGMAN_JOBSTATE_H

#include "base/buffer.h"
#include "parsers/common/jobs/jobs.h"

typedef struct {
    JobChange change;
    Span word;     /* the state as it is spelled */
    Span id, site; /* the fourth and fifth fields as they stand; empty on a writer's own line */
} JobstateLine;

/* Returns why it is not a line of that log, or null. */
const char *jobstate_read_line(Span text, JobstateLine *line);

/* Appends NetLogger's name for the line's event, such as pegasus.jobstate.submit. */
void jobstate_add_name(Buffer *out, const JobstateLine *line);

bool jobstate_recognises(Span head);

void jobstate_parse(Jobs *jobs, const SourceFile *file);

#endif
