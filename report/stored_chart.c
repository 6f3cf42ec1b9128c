#include "report/stored_chart.h"

#define RUN_ID(run_id)                          \
    {                                           \
        "run_id", SQL_INTEGER, INT_TEXT(run_id) \
    }
#define CHART(stored)                                 \
    {                                                 \
        "chart", SQL_BIGINT, INT_TEXT((stored).chart) \
    }

bool stored_chart_find(StoredChart stored, Buffer *out, bool *is_found, Error *error)
{
    PGresult *found = db_query(
        stored.db,
        "SELECT CASE WHEN :is_wanted THEN data END, stamp FROM chart_summary"
        " WHERE run_id = :run_id AND chart = :chart",
        PARAMS(RUN_ID(stored.run_id), CHART(stored), {"is_wanted", SQL_BOOLEAN, out ? "t" : "f"}),
        error);
    int64_t holds = false;
    bool ok = found != NULL &&
              (PQntuples(found) == 0 ||
               db_ask(stored.db, "SELECT :stamp = summary_stamp(:run_id)",
                      PARAMS(RUN_ID(stored.run_id), {"stamp", SQL_TEXT, db_text(found, 0, 1)}),
                      &holds, error));

    *is_found = holds;
    if (*is_found && out != NULL)
        buffer_add(out, db_text(found, 0, 0));
    PQclear(found);
    return ok;
}

bool stored_chart_claim(StoredChart stored, bool waits, bool *is_ours, Error *error)
{
    int64_t answer = false;
    bool ok = db_ask(
        stored.db, "SELECT claim_summary(:run_id, :chart, :waits)",
        PARAMS(RUN_ID(stored.run_id), CHART(stored), {"waits", SQL_BOOLEAN, waits ? "t" : "f"}),
        &answer, error);

    *is_ours = answer;
    return ok;
}

bool stored_chart_keep(StoredChart stored, const char *data, Error *error)
{
    return db_run(stored.db, "SELECT keep_summary(:run_id, :chart, :data)",
                  PARAMS(RUN_ID(stored.run_id), CHART(stored), {"data", SQL_TEXT, data}), error);
}
