/* export/replay.h: gives a stored run's tuples to an output, as its parser once did. */
#ifndef EXPORT_REPLAY_H
#define EXPORT_REPLAY_H

#include "db/connection.h"
#include "parsers/api/sink.h"

/* Works in the caller's transaction, and holds only a batch of rows at a time. */
bool replay_run(Db *db, int32_t run_id, SinkOutput output, Error *error);

#endif
