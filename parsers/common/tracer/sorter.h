/* parsers/common/tracer/sorter.h: sorts any number of records in a fixed memory, through a
 * temporary file.
 */
#ifndef PARSERS_COMMON_TRACER_SORTER_H
#define PARSERS_COMMON_TRACER_SORTER_H

#include "parsers/api/sink.h"
#include "parsers/common/tracer/record.h"

typedef struct Sorter Sorter;

/* It holds `batch` records at a time. A failure of the file is the sink's. */
Sorter *sorter_new(Sink *sink, int (*compare)(const void *, const void *), size_t batch);

void sorter_add(Sorter *sorter, const Record *record);

/* How many were added. Not once reading has begun. */
int64_t sorter_count(const Sorter *sorter);

/* Once all are added. False after the last. */
bool sorter_next(Sorter *sorter, Record *record);

void sorter_free(Sorter *sorter);

#endif
