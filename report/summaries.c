#include "report/summaries.h"

#include "base/assets.h"
#include "base/interrupt.h"
#include "base/message.h"

#define RUN_ID(run_id)                          \
    {                                           \
        "run_id", SQL_INTEGER, INT_TEXT(run_id) \
    }
#define CHART(summary)                                 \
    {                                                  \
        "chart", SQL_BIGINT, INT_TEXT((summary).chart) \
    }

bool summary_find(Summary summary, Buffer *out, bool *is_found, Error *error)
{
    PGresult *found = db_query(
        summary.db,
        "SELECT CASE WHEN :is_wanted THEN data END, stamp FROM chart_summary"
        " WHERE run_id = :run_id AND chart = :chart",
        PARAMS(RUN_ID(summary.run_id), CHART(summary), {"is_wanted", SQL_BOOLEAN, out ? "t" : "f"}),
        error);
    int64_t holds = false;
    bool ok = found != NULL &&
              (PQntuples(found) == 0 ||
               db_ask(summary.db, "SELECT :stamp = summary_stamp(:run_id)",
                      PARAMS(RUN_ID(summary.run_id), {"stamp", SQL_TEXT, db_text(found, 0, 1)}),
                      &holds, error));

    *is_found = holds;
    if (*is_found && out != NULL)
        buffer_add(out, db_text(found, 0, 0));
    PQclear(found);
    return ok;
}

bool summary_claim(Summary summary, bool waits, bool *is_ours, Error *error)
{
    int64_t answer = false;
    bool ok = db_ask(
        summary.db, "SELECT claim_summary(:run_id, :chart, :waits)",
        PARAMS(RUN_ID(summary.run_id), CHART(summary), {"waits", SQL_BOOLEAN, waits ? "t" : "f"}),
        &answer, error);

    *is_ours = answer;
    return ok;
}

bool summary_keep(Summary summary, const char *data, Error *error)
{
    return db_run(summary.db, "SELECT keep_summary(:run_id, :chart, :data)",
                  PARAMS(RUN_ID(summary.run_id), CHART(summary), {"data", SQL_TEXT, data}), error);
}

/* Runs a route as the page would. Appends its answer to `out`, unless that is null. */
static bool ask(App *app, Db *db, Route *route, const char *name, const char *arguments,
                Buffer *out, Error *error)
{
    char *path = xasprintf("/api/query/%s", name);
    Request request = {"GET", path, .client_fd = -1};
    Response response = {0};

    request_add_arguments(&request, span_of(arguments));

    bool ok = route(app, db, &request, &response, error);
    if (ok && out != NULL)
        buffer_add_span(out, buffer_span(&response.body));
    response_free(&response);
    request_free(&request);
    free(path);
    return ok;
}

static PGresult *list_panels(App *app, Db *db, int32_t run_id, Error *error)
{
    Buffer dashboards = {0}, queries = {0};
    PGresult *panels = NULL;

    if (ask(app, db, route_dashboards, "", "", &dashboards, error) &&
        ask(app, db, route_queries, "", "", &queries, error))
        panels = db_query(db, asset_text("report/summary_panels.sql"),
                          PARAMS(RUN_ID(run_id), {"queries", SQL_JSONB, buffer_text(&queries)},
                                 {"dashboards", SQL_JSONB, buffer_text(&dashboards)}),
                          error);
    buffer_free(&dashboards);
    buffer_free(&queries);
    return panels;
}

static bool make_each(App *app, Db *db, const RunRef *run, const PGresult *panels, Error *error)
{
    bool ok = true;

    for (int i = 0; ok && i < PQntuples(panels); i++) {
        const char *name = db_text(panels, i, 0);
        char *arguments = xasprintf("run=id:%d%s", run->run_id, db_text(panels, i, 1));
        char *status = xasprintf("summarizing %s: %s", run->label, name);

        status_show(status);
        ok = interrupt_check(error) && ask(app, db, route_query, name, arguments, NULL, error);
        free(status);
        free(arguments);
    }
    status_clear();
    return ok;
}

bool summaries_make(App *app, const RunRef *run, Error *error)
{
    Db *db = pool_take(&app->pool, error);

    if (db == NULL)
        return false;

    PGresult *panels = list_panels(app, db, run->run_id, error);
    bool ok = panels != NULL && db_run(db, "SELECT forget_stale_summaries(:run_id)",
                                       PARAMS(RUN_ID(run->run_id)), error);
    for (app->summarizing = SUMMARIZE_FREE; ok && app->summarizing <= SUMMARIZE_ALL;
         app->summarizing++)
        ok = make_each(app, db, run, panels, error);
    app->summarizing = SUMMARIZE_NONE;
    PQclear(panels);
    pool_give_back(&app->pool, db);
    return ok;
}
