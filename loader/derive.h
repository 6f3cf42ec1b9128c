/* loader/derive.h: turns a run's stored tuples into entities, by the SQL of sql/derive/. */
#ifndef LOADER_DERIVE_H
#define LOADER_DERIVE_H

#include "db/connection.h"

/* What every statement of the derivation is given. An empty time is NULL. */
typedef struct {
    char run_id[24];
    char origin_ns[24];
    char end_ns[24];
    bool has_entities; /* derive_entities() has just made them */
} RunSpan;

/* These work in the caller's transaction, which must hold the run's lock. */

/* If the caller knows the latest time of the run's events, they are not searched for it. */
bool derive_span(Db *db, int32_t run_id, const char *latest_ns, RunSpan *span, Error *error);

/* The run must have no entities yet. It need not have its own row. */
bool derive_entities(Db *db, int32_t run_id, RunSpan *span, Error *error);

/* The same for a known span, and if `touched` is an array of idents, only for what they name. */
bool derive_entities_of(Db *db, const char *touched, RunSpan *span, Error *error);

/* Then fills the derived columns of the run's own row. */
bool derive_run_row(Db *db, const RunSpan *span, Error *error);

/*
 * Last, stores what a large run's charts draw, and links the run to its parent and its
 * sub-workflows. Among copies of those, its name decides.
 */
bool complete_run(Db *db, int32_t run_id, Error *error);

/* The linking alone. */
bool link_run(Db *db, int32_t run_id, Error *error);

/* A hash of the SQL that these run, for `run.derived_by`. */
const char *derive_stamp(void);

#endif
