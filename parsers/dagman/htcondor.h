/* parsers/dagman/htcondor.h: makes one account of a workflow out of HTCondor's own logs. */
#ifndef PARSERS_DAGMAN_HTCONDOR_H
#define PARSERS_DAGMAN_HTCONDOR_H

#include "parsers/dagman/workflow.h"

/*
 * If jobstate.log has given the attempts, this only adds what that log lacks: hosts, resources and
 * reasons. Otherwise it records each change once, from an event log if one has it and else from
 * dagman.out, which alone has scripts' starts and what came before a rescue run.
 */
void htcondor_read(Jobs *jobs, const Source *source, const ParseOptions *options);

#endif
