/* parsers/common/bp/stampede.h: the events that pegasus-monitord and Pegasus's planner write. */
#ifndef PARSERS_COMMON_BP_STAMPEDE_H
#define PARSERS_COMMON_BP_STAMPEDE_H

#include "parsers/common/bp/line.h"
#include "parsers/common/jobs/jobs.h"

/* In both, `name` is the event's without "stampede.", and `event` gets its kind and idents. */

/* False unless it describes the plan, and so has no time that means anything. */
bool stampede_read_plan(Jobs *jobs, Span name, const BpLine *line, Event *event);

/* What happened to the workflow or to a job. */
void stampede_read_change(Jobs *jobs, Span name, const BpLine *line, Event *event);

/* An exit code as these events give it, which is a wait status if it came from kickstart. */
int64_t stampede_exit_code(Span value);

#endif
