/*
 * loader/collector.h: appends one stream of calls to a run that other collectors, on any hosts,
 * append to as well. What they share is in sql/lib/collect/.
 */
#ifndef LOADER_COLLECTOR_H
#define LOADER_COLLECTOR_H

#include "loader/tags.h"
#include "parsers/api/parser.h"

typedef struct {
    const char *name; /* of the run */
    const TagChanges *tags;
    ParseOptions parse;
    int64_t idle_ns; /* if not 0, a stream that is still for so long is over */
} CollectOptions;

/* Returns when the stream has ended. The connection's session is the collector's sign of life. */
bool collect(Db *db, const Source *stream, const CollectOptions *options, Error *error);

#endif
