#include "loader/derive.h"

#include <inttypes.h>

#include "base/assets.h"
#include "base/dict.h"
#include "db/modules.h"

static const char *or_null(const char *text)
{
    return *text ? text : NULL;
}

static PGresult *query_with_span(Db *db, const char *sql, const RunSpan *span, const char *touched,
                                 Error *error)
{
    return db_query(db, sql,
                    PARAMS({"run_id", SQL_INTEGER, span->run_id},
                           {"origin_ns", SQL_BIGINT, or_null(span->origin_ns)},
                           {"end_ns", SQL_BIGINT, or_null(span->end_ns)},
                           {"touched", SQL_TEXT, touched},
                           CONSTANT("is_whole", touched ? "FALSE" : "TRUE")),
                    error);
}

bool derive_span(Db *db, int32_t run_id, const char *latest_ns, RunSpan *span, Error *error)
{
    PGresult *result = db_query(db, asset_text("loader/run_span.sql"),
                                PARAMS({"run_id", SQL_INTEGER, int_text(span->run_id, run_id)},
                                       {"latest_ns", SQL_BIGINT, latest_ns}),
                                error);

    if (result == NULL)
        return false;
    snprintf(span->origin_ns, sizeof(span->origin_ns), "%s", PQgetvalue(result, 0, 0));
    snprintf(span->end_ns, sizeof(span->end_ns), "%s", PQgetvalue(result, 0, 1));
    span->has_entities = false;
    PQclear(result);
    return true;
}

bool derive_entities(Db *db, int32_t run_id, RunSpan *span, Error *error)
{
    return db_guard_planner(db, error) && derive_span(db, run_id, NULL, span, error) &&
           derive_entities_of(db, NULL, span, error);
}

bool derive_entities_of(Db *db, const char *touched, RunSpan *span, Error *error)
{
    array_each(step, modules_in_order()) {
        if (!step->derives)
            continue;

        PGresult *result = query_with_span(db, step->body.data, span, touched, error);
        if (result == NULL) {
            error_context(error, "%s", step->path);
            return false;
        }
        PQclear(result);
    }
    span->has_entities = true;
    return true;
}

bool derive_run_row(Db *db, const RunSpan *span, Error *error)
{
    PGresult *row = query_with_span(db, asset_text("loader/describe_run.sql"), span, NULL, error);
    bool ok = row != NULL &&
              (PQntuples(row) == 0 ||
               db_run(db, asset_text("loader/set_run_row.sql"),
                      PARAMS({"run_id", SQL_INTEGER, span->run_id},
                             {"row", SQL_JSONB, db_text(row, 0, 0)},
                             {"derived_by", SQL_TEXT, span->has_entities ? derive_stamp() : NULL}),
                      error));

    PQclear(row);
    return ok;
}

bool link_run(Db *db, int32_t run_id, Error *error)
{
    return db_run(db, asset_text("loader/link_runs.sql"),
                  PARAMS({"run_id", SQL_INTEGER, INT_TEXT(run_id)}), error);
}

bool complete_run(Db *db, int32_t run_id, Error *error)
{
    return db_run(db, "SELECT store_help(:run_id)",
                  PARAMS({"run_id", SQL_INTEGER, INT_TEXT(run_id)}), error) &&
           link_run(db, run_id, error);
}

const char *derive_stamp(void)
{
    static char stamp[17];
    uint64_t hash = hash_bytes(span_of(asset_text("loader/run_span.sql"))) +
                    hash_bytes(span_of(asset_text("loader/describe_run.sql")));

    array_each(module, modules_in_order()) {
        if (module->derives || module->stored.count > 0)
            hash += module->hash;
    }
    snprintf(stamp, sizeof(stamp), "%016" PRIx64, hash);
    return stamp;
}
