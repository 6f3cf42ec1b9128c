/* loader/amend.h: brings a followed run up to date by storing only what its ledger finds changed.
 */
#ifndef LOADER_AMEND_H
#define LOADER_AMEND_H

#include "loader/derive.h"
#include "loader/ledger.h"

/* These work in the caller's transaction, which must hold the run's lock. */

/* Whether the run is stored as the ledger has it. If not, the ledger is emptied. */
bool amend_is_possible(Db *db, Ledger *ledger, int32_t run_id, bool *is_possible, Error *error);

/* Once the new tuples are stored, deletes the outdated ones and derives what they bear on. */
bool amend_entities(Db *db, Ledger *ledger, RunSpan *span, Error *error);

/* Last, records that the run is stored as it was parsed. */
bool amend_remember(Db *db, Ledger *ledger, int32_t run_id, Error *error);

#endif
