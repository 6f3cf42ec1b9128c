/*
 * parsers/api/resumed.h: a parse that is kept while its logs grow, so that each byte is read once.
 * Each reading gives the events that have become settled, and then drafts of all that is still
 * open. The next reading's drafts take the place of those.
 */
#ifndef PARSERS_API_RESUMED_H
#define PARSERS_API_RESUMED_H

#include "parsers/api/parser.h"

typedef struct ResumedParse ResumedParse;

/* Null if the source cannot be read in this way. */
ResumedParse *resumed_start(const Source *source, const ParseOptions *options);

/*
 * The source is as it was found this time, and its logs must have only grown. After a failure the
 * parse can only be stopped, and `totals->must_start_over` says whether the logs were at fault.
 */
bool resumed_read_on(ResumedParse *parse, const Source *source, SinkOutput output,
                     SinkTotals *totals, Error *error);

/* Takes null too. */
void resumed_stop(ResumedParse *parse);

#endif
