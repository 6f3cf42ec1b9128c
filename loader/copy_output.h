/* loader/copy_output.h: a sink's output that COPYs tuples into the warehouse as they come. */
#ifndef LOADER_COPY_OUTPUT_H
#define LOADER_COPY_OUTPUT_H

#include "db/connection.h"
#include "parsers/api/parser.h"

/* Parses a source into the tuple tables, inside the caller's transaction. */
bool copy_tuples(Db *db, int32_t run_id, const Source *source, ParseOptions options, bool reduces,
                 SinkTotals *totals, Error *error);

#endif
