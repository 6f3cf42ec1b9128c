/* cli/summarize.h: `runsilo db summarize`, and its start in the background after a load. */
#ifndef CLI_SUMMARIZE_H
#define CLI_SUMMARIZE_H

#include "cli/lab.h"

DbAction summarize_runs;

/* The fewest events of a run that is summarized unasked, by RUNSILO_SUMMARIZE_FROM. */
bool summarize_threshold(int64_t *events, Error *error);

/* `selectors` are like id:7. What goes wrong there costs only speed, and is not told. */
void summarize_later(const Args *args, const Strings *selectors);

#endif
