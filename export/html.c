#include "export/html.h"

#include "base/assets.h"
#include "base/interrupt.h"
#include "base/json_writer.h"
#include "base/message.h"
#include "report/chart_data.h"
#include "report/listings.h"
#include "report/needs.h"

/* The page says where it meets these. */
#define SUBGRAPHS_KEPT 10
#define LARGEST_CSV ((size_t)1 << 20)

#define HEAD                                                                                    \
    "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">"                               \
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">"                  \
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src blob: " \
    "data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\"><title>runsilo</title>\n"

/* The answers are the members of one JSON object. web/src/api.ts looks them up by their keys. */
typedef struct {
    Db *db;
    Catalog catalog;
    Dashboards dashboards;
    JsonWriter *answers;

    /* Of the page at hand: */
    Words selectors;
    char *ids;       /* its runs', with commas */
    PGresult *facts; /* from export/html_page.sql */
} Snapshot;

/* The columns of export/html_page.sql. */
enum {
    FACT_KIND,
    FACT_VALUE
};

/* Gives "IDS query/NAME?VIEW&p=NAME=VALUE...", which the caller frees. `view` may be empty. */
static char *key_of(const Snapshot *snapshot, const ReportRequest *request, const char *view)
{
    Buffer key = {0};
    const char *separator = *view ? "&" : "";

    buffer_printf(&key, "%s query/%s?%s", snapshot->ids, request->query->name, view);
    array_each(assignment, &request->assignments) {
        buffer_printf(&key, "%sp=%s", separator, *assignment);
        separator = "&";
    }
    return buffer_take(&key);
}

/* A chart that fails is kept as its error, for its panel to show. */
static void keep_chart(Snapshot *snapshot, const ReportRequest *report, ChartView view,
                       const char *view_as_text)
{
    ChartRequest request = {.report = *report, .view = view};
    char *key = key_of(snapshot, report, view_as_text);
    Buffer answer = {0};
    Error error;

    if (!chart_add_data(snapshot->db, &request, &answer, &error)) {
        if (*view_as_text == '\0' && !report->query->is_built_in)
            say("warning: %s", error.message);
        answer.length = 0;
        describe_error(&error, 0, &answer);
    }
    json_put_json(snapshot->answers, key, buffer_span(&answer));
    buffer_free(&answer);
    free(key);
}

static void keep_csv(Snapshot *snapshot, const ReportRequest *request)
{
    char *key = key_of(snapshot, request, "format=csv");
    Buffer csv = {0};
    Error ignored; /* the chart has it, and has the warnings too */

    message_mute(true);
    if (report_add_rows(snapshot->db, request, FORMAT_CSV, &csv, &ignored) &&
        csv.length <= LARGEST_CSV)
        json_put_span(snapshot->answers, key, buffer_span(&csv));
    message_mute(false);
    buffer_free(&csv);
    free(key);
}

/* Keeps only its chart, once for each fact of a kind, which is given as that parameter. */
static void keep_for_each(Snapshot *snapshot, const Query *query, const char *kind,
                          const char *param)
{
    bool is_table = strcmp(query->chart.wrapper, "table") == 0;

    for (int row = 0; row < PQntuples(snapshot->facts) && !interrupted(); row++) {
        if (strcmp(db_text(snapshot->facts, row, FACT_KIND), kind) != 0)
            continue;

        char *assignment = xasprintf("%s=%s", param, db_text(snapshot->facts, row, FACT_VALUE));
        ReportRequest request = {query, snapshot->selectors, {(const char **)&assignment, 1}};
        keep_chart(snapshot, &request, (ChartView){.is_table = is_table},
                   is_table ? "view=table" : "");
        free(assignment);
    }
}

static void keep_panel(Snapshot *snapshot, const Query *query, Words assignments)
{
    ReportRequest request = {query, snapshot->selectors, assignments};

    if (strcmp(query->chart.wrapper, "table") != 0)
        keep_chart(snapshot, &request, (ChartView){0}, "");
    keep_chart(snapshot, &request, (ChartView){.is_table = true}, "view=table");
    keep_csv(snapshot, &request);
    if (strcmp(query->chart.wrapper, "graph") != 0)
        return;
    keep_chart(snapshot, &request, (ChartView){.is_path_only = true}, "path=1");
    for (int group = 1; group <= SUBGRAPHS_KEPT; group++) {
        char *view = xasprintf("group=%d", group);

        keep_chart(snapshot, &request, (ChartView){.group = INT_TEXT(group)}, view);
        free(view);
    }
}

/* With its defaults, and with each set of parameters that a dashboard gives it. */
static void keep_report(Snapshot *snapshot, const Query *query)
{
    const char *with_notes = "with_notes=true";

    keep_panel(snapshot, query, query->findings.count > 0 ? (Words){&with_notes, 1} : (Words){0});
    array_each(dashboard, &snapshot->dashboards) {
        array_each(panel, &dashboard->panels) {
            if (panel->assignments.count > 0 && strcmp(panel->query, query->name) == 0)
                keep_panel(snapshot, query, panel->assignments);
        }
    }
    if (query_param(query, span_of("at_s")) != NULL)
        keep_for_each(snapshot, query, "moment", "at_s");
}

static bool can_fill(const Snapshot *snapshot, const Query *query)
{
    array_each(need, &query->needs) {
        bool is_met = !need_is_recorded(*need);

        for (int row = 0; row < PQntuples(snapshot->facts); row++)
            is_met = is_met || (strcmp(db_text(snapshot->facts, row, FACT_KIND), "entity") == 0 &&
                                strcmp(db_text(snapshot->facts, row, FACT_VALUE), *need) == 0);
        if (!is_met)
            return false;
    }
    return true;
}

static void keep_query(Snapshot *snapshot, const Query *query, bool is_detail)
{
    Span name = span_of(query->name);

    status_show(query->name);
    if (span_equals(name, "call.around"))
        keep_for_each(snapshot, query, "call", "name");
    else if (span_equals(name, "anomaly_context"))
        keep_for_each(snapshot, query, "call", "call");
    else if (span_equals(name, "run.looks"))
        keep_chart(snapshot, &(ReportRequest){query, snapshot->selectors},
                   (ChartView){.is_table = true, .limit = "10000"}, "view=table&limit=10000");
    else if (!is_detail || query->params.count == 1)
        keep_report(snapshot, query);
}

/* Queries across runs are left out, so that the file holds no other run's data. */
static void keep_queries(Snapshot *snapshot)
{
    array_each(entry, &snapshot->catalog) {
        Error ignored; /* the list of queries has it */
        Query *query = catalog_read(entry, &ignored);

        if (query != NULL && query->is_per_run && can_fill(snapshot, query) && !interrupted())
            keep_query(snapshot, query, strcmp(entry->topic, "details") == 0);
        query_free(query);
    }
}

static PGresult *facts_of(Db *db, const RunList *runs, Error *error)
{
    char *ids = runs_as_array(runs);
    PGresult *facts = db_begin(db, DB_READ, error) && db_guard_planner(db, error)
                          ? db_query(db, asset_text("export/html_page.sql"),
                                     PARAMS({"ids", SQL_TEXT, ids}), error)
                          : NULL;

    free(ids);
    if (db_end(db, facts != NULL, error))
        return facts;
    PQclear(facts);
    return NULL;
}

/* Keeps the page of some runs. Adds the sub-workflows of all levels below them to `subs`. */
static bool keep_page(Snapshot *snapshot, const RunList *runs, RunList *subs, Error *error)
{
    Strings selectors = {0};
    Buffer ids = {0}, listed = {0};

    array_each(run, runs) {
        array_push(&selectors, xasprintf("id:%d", run->run_id));
        buffer_printf(&ids, "%s%d", ids.length ? "," : "", run->run_id);
    }
    snapshot->selectors = (Words){(const char **)selectors.items, selectors.count};
    snapshot->ids = buffer_take(&ids);
    snapshot->facts = facts_of(snapshot->db, runs, error);

    bool ok =
        snapshot->facts != NULL &&
        list_runs(snapshot->db, (RunListing){.selectors = snapshot->selectors}, &listed, error);
    if (ok) {
        char *key = xasprintf("%s runs?", snapshot->ids);

        json_put_json(snapshot->answers, key, buffer_span(&listed));
        keep_queries(snapshot);
        free(key);
    }
    for (int row = 0; ok && subs != NULL && row < PQntuples(snapshot->facts); row++) {
        if (strcmp(db_text(snapshot->facts, row, FACT_KIND), "sub-workflow") == 0)
            array_push(subs, (RunRef){.run_id = (int32_t)db_int(snapshot->facts, row, FACT_VALUE)});
    }
    PQclear(snapshot->facts);
    free(snapshot->ids);
    strings_free(&selectors);
    buffer_free(&listed);
    return ok && interrupt_check(error);
}

static void keep_listings(Snapshot *snapshot)
{
    Buffer queries = {0}, dashboards = {0};

    list_queries(&snapshot->catalog, &queries);
    list_dashboards(&snapshot->dashboards, &dashboards);
    dashboards_say_mistakes(&snapshot->dashboards);
    json_put_json(snapshot->answers, " queries?details=1", buffer_span(&queries));
    json_put_json(snapshot->answers, " dashboards?", buffer_span(&dashboards));
    buffer_free(&queries);
    buffer_free(&dashboards);
}

static void write_page(Span answers, FILE *out)
{
    fprintf(out, HEAD "<style>%s</style>\n<body><script type=\"application/json\" id=\"snapshot\">",
            page_file("app.css"));
    /* In JSON a < can stand only inside text, where it has this other spelling. */
    for (Span plain; span_split(&answers, '<', &plain);)
        fprintf(out, "%.*s\\u003c", SPAN_ARGS(plain));
    fprintf(out, "%.*s</script>\n<script>%s</script>\n<script>%s</script>\n", SPAN_ARGS(answers),
            page_file("pdf.js"), page_file("app.js"));
}

bool export_html(Db *db, const RunList *runs, const Words *folders, FILE *out, Error *error)
{
    if (page_file("app.js") == NULL)
        return fail(error, PAGE_IS_MISSING);

    Buffer answers = {0};
    RunList subs = {0};
    Snapshot snapshot = {.db = db, .answers = json_writer_new(&answers)};

    /* The first key names the page that opens. */
    json_open_object(snapshot.answers, NULL);

    bool ok = catalog_open(&snapshot.catalog, CATALOG_WITH_DETAILS, folders, error) &&
              dashboards_read(&snapshot.dashboards, db, folders, error) &&
              keep_page(&snapshot, runs, &subs, error);
    array_each(sub, &subs)
        ok = ok && keep_page(&snapshot, &(RunList){sub, 1}, NULL, error);
    if (ok)
        keep_listings(&snapshot);
    json_close_object(snapshot.answers);
    if (ok)
        write_page(buffer_span(&answers), out);
    json_writer_free(snapshot.answers);
    catalog_free(&snapshot.catalog);
    dashboards_free(&snapshot.dashboards);
    runs_free(&subs);
    buffer_free(&answers);
    return ok;
}
