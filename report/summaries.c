#include "report/summaries.h"

#include "base/assets.h"
#include "base/interrupt.h"
#include "base/message.h"
#include "report/catalog.h"
#include "report/chart_data.h"
#include "report/dashboards.h"

typedef struct {
    Db *db;
    const RunRef *run;
    Catalog catalog;
    Dashboards dashboards;
    bool waits; /* for a chart that another process is working on */
} Summarizer;

static bool run_has_panel(const Summarizer *summarizer, const Dashboard *dashboard,
                          const Query *query, int64_t *has_panel, Error *error)
{
    Buffer systems = {0}, needs = {0};

    sql_add_array(&systems, dashboard->systems.items, dashboard->systems.count);
    sql_add_array(&needs, query->needs.items, query->needs.count);

    bool ok = db_ask(summarizer->db, asset_text("report/run_has_panel.sql"),
                     PARAMS({"run_id", SQL_INTEGER, INT_TEXT(summarizer->run->run_id)},
                            {"systems", SQL_TEXT, buffer_text(&systems)},
                            {"needs", SQL_TEXT, buffer_text(&needs)}),
                     has_panel, error);
    buffer_free(&systems);
    buffer_free(&needs);
    return ok;
}

static bool summarize_panel(const Summarizer *summarizer, const Dashboard *dashboard,
                            const Panel *panel, Error *error)
{
    Query *query = catalog_find(&summarizer->catalog, panel->query, error);
    char *selector = xasprintf("id:%d", summarizer->run->run_id);
    char *status = xasprintf("summarizing %s: %s", summarizer->run->label, panel->query);
    ReportRequest request = {.query = query,
                             .selectors = {(const char **)&selector, 1},
                             .assignments = panel->assignments};
    int64_t has_panel = false;

    status_show(status);

    bool ok = query != NULL && interrupt_check(error) &&
              run_has_panel(summarizer, dashboard, query, &has_panel, error);
    if (ok && has_panel && query->is_per_run)
        ok = chart_summarize(summarizer->db, &request, summarizer->waits, error);
    free(status);
    free(selector);
    query_free(query);
    return ok;
}

static bool summarize_page(const Summarizer *summarizer, Error *error)
{
    bool ok = true;

    array_each(dashboard, &summarizer->dashboards) {
        array_each(panel, &dashboard->panels) {
            if (dashboard->page == NULL)
                ok = ok && summarize_panel(summarizer, dashboard, panel, error);
        }
    }
    status_clear();
    return ok;
}

bool summaries_make(Db *db, const RunRef *run, Error *error)
{
    Summarizer summarizer = {.db = db, .run = run};
    bool ok = catalog_open(&summarizer.catalog, CATALOG_REPORTS, NULL, error) &&
              dashboards_read(&summarizer.dashboards, NULL, error) &&
              db_run(db, "SELECT forget_stale_summaries(:run_id)",
                     PARAMS({"run_id", SQL_INTEGER, INT_TEXT(run->run_id)}), error) &&
              summarize_page(&summarizer, error);

    summarizer.waits = true;
    ok = ok && summarize_page(&summarizer, error);
    catalog_free(&summarizer.catalog);
    dashboards_free(&summarizer.dashboards);
    return ok;
}
