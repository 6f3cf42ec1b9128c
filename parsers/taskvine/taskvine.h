/*
 * parsers/taskvine/taskvine.h: the logs of a TaskVine manager. docs/taskvine.md says what is taken
 * from each.
 *
 *   find.c          finds a run's three logs and its identity
 *   transactions.c  \
 *   debug.c          | read one log each into the model of model.h, in this order
 *   taskgraph.c     /
 *   performance.c   reads where the manager's time went
 *   debug_clock.c   puts debug's local times on the clock of transactions
 *   copies.c        follows files onto and off workers
 *   attempts.c      settles each attempt's outcome and its worker's clock
 */
#ifndef PARSERS_TASKVINE_TASKVINE_H
#define PARSERS_TASKVINE_TASKVINE_H

#include "parsers/api/parser.h"

extern const Parser taskvine_parser;

/* The roles of a source's files. */
typedef enum {
    VINE_TRANSACTIONS,
    VINE_DEBUG,
    VINE_TASKGRAPH,
    VINE_LOG_COUNT,   /* of those above, any one of which is enough to load a run */
    VINE_PERFORMANCE, /* it only adds to them */
} VineLog;

extern const char *const vine_log_names[VINE_LOG_COUNT];

bool vine_wants(Span name, Span head);
bool vine_explain(Span name, Span head, Buffer *why);
void vine_find(Folder *folder);

#endif
