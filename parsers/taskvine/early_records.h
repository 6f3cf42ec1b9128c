/*
 * parsers/taskvine/early_records.h: respells the records that TaskVine wrote in its first year,
 * 2023, as those of today's transactions log.
 */
#ifndef PARSERS_TASKVINE_EARLY_RECORDS_H
#define PARSERS_TASKVINE_EARLY_RECORDS_H

#include "base/buffer.h"

/* Zeroed is empty. */
typedef struct {
    Buffer respelled;
    Buffer waiting; /* transfers that do not name their worker, until a record of their task does */
} EarlyRecords;

/*
 * False if a record is no early one. Otherwise *lines are what it stands for, until the next call.
 * There are none if it has to wait.
 */
bool early_records_respell(EarlyRecords *early, Span record, Span *lines);

/* The transfers that have waited, as records of that worker. They last until the next call. */
Span early_records_release(EarlyRecords *early, Span worker);

void early_records_free(EarlyRecords *early);

#endif
