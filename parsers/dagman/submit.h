/* parsers/dagman/submit.h: the few settings of a node's submit description that reports need. */
#ifndef PARSERS_DAGMAN_SUBMIT_H
#define PARSERS_DAGMAN_SUBMIT_H

#include "parsers/common/jobs/jobs.h"
#include "parsers/dagman/dag.h"

/* Views into its text, with macros as they stand. Its environment is never read. */
typedef struct {
    Span text;
    Span executable, error, initial_folder;
    Span cores, gpus, memory, disk;
    Span transformation, job_class, multiplier, subtask; /* Pegasus's */
} Submit;

Submit submit_read(Span text);

bool submit_recognises(Span head);

/*
 * A setting with its $(MACROS) replaced, from the node's VARS, the description itself and the
 * attempt, which may be null. Null if it is empty or a macro is unknown. The caller frees it.
 */
char *submit_expand(const Submit *submit, Span setting, const DagNode *node,
                    const JobAttempt *attempt);

/* Its requests, as far as they are plain numbers. */
Amounts submit_requests(const Submit *submit, const DagNode *node);

#endif
