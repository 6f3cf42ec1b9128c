#include "export/html.h"

#include "base/assets.h"
#include "base/interrupt.h"
#include "base/json_writer.h"
#include "base/message.h"
#include "report/chart_data.h"
#include "report/listings.h"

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
    Words selectors;
    Catalog catalog;
    Dashboards dashboards;
    JsonWriter *answers;
} Snapshot;

/* Gives "query/NAME?VIEW&p=NAME=VALUE...", which the caller frees. `view` may be empty. */
static char *key_of(const ReportRequest *request, const char *view)
{
    Buffer key = {0};
    const char *separator = *view ? "&" : "";

    buffer_printf(&key, "query/%s?%s", request->query->name, view);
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
    char *key = key_of(report, view_as_text);
    Buffer answer = {0};
    Error error;

    if (!chart_add_data(snapshot->db, &request, &answer, &error)) {
        answer.length = 0;
        describe_error(&error, 0, &answer);
    }
    json_put_json(snapshot->answers, key, buffer_span(&answer));
    buffer_free(&answer);
    free(key);
}

static void keep_csv(Snapshot *snapshot, const ReportRequest *request)
{
    char *key = key_of(request, "format=csv");
    Buffer csv = {0};
    Error ignored; /* the chart has it */

    if (report_add_rows(snapshot->db, request, FORMAT_CSV, &csv, &ignored) &&
        csv.length <= LARGEST_CSV)
        json_put_span(snapshot->answers, key, buffer_span(&csv));
    buffer_free(&csv);
    free(key);
}

static void keep_panel(Snapshot *snapshot, const Query *query, Words assignments)
{
    ReportRequest request = {query, snapshot->selectors, assignments};
    bool is_graph = strcmp(query->chart.wrapper, "graph") == 0;

    keep_chart(snapshot, &request, (ChartView){0}, "");
    keep_chart(snapshot, &request, (ChartView){.is_table = true}, "view=table");
    keep_csv(snapshot, &request);
    for (int group = 2; is_graph && group <= SUBGRAPHS_KEPT; group++) {
        char *view = xasprintf("group=%d", group);

        keep_chart(snapshot, &request, (ChartView){.group = INT_TEXT(group)}, view);
        free(view);
    }
}

/* With its defaults, and with each set of parameters that a dashboard gives it. */
static void keep_query(Snapshot *snapshot, const Query *query)
{
    status_show(query->name);
    keep_panel(snapshot, query, (Words){0});
    array_each(dashboard, &snapshot->dashboards) {
        array_each(panel, &dashboard->panels) {
            if (panel->assignments.count > 0 && strcmp(panel->query, query->name) == 0)
                keep_panel(snapshot, query, panel->assignments);
        }
    }
}

/* Queries across runs are left out, so that the file holds no other run's data. */
static void keep_queries(Snapshot *snapshot)
{
    array_each(entry, &snapshot->catalog) {
        Error ignored; /* the list of queries has it */
        Query *query = catalog_read(entry, &ignored);
        bool is_of_one_thing =
            strcmp(entry->topic, "details") == 0 && strcmp(entry->name, "run.problems") != 0;

        if (query != NULL && query->is_per_run && !is_of_one_thing && !interrupted())
            keep_query(snapshot, query);
        query_free(query);
    }
}

static bool keep_listings(Snapshot *snapshot, Error *error)
{
    Buffer runs = {0}, queries = {0}, dashboards = {0};
    bool ok = list_runs(snapshot->db, &snapshot->selectors, NULL, &runs, error);

    list_queries(&snapshot->catalog, &queries);
    list_dashboards(&snapshot->dashboards, &dashboards);
    json_put_json(snapshot->answers, "runs?", buffer_span(&runs));
    json_put_json(snapshot->answers, "queries?details=1", buffer_span(&queries));
    json_put_json(snapshot->answers, "dashboards?", buffer_span(&dashboards));
    buffer_free(&runs);
    buffer_free(&queries);
    buffer_free(&dashboards);
    return ok;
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
    Strings selectors = {0};
    array_each(run, runs)
        array_push(&selectors, xasprintf("id:%d", run->run_id));

    Snapshot snapshot = {.db = db,
                         .selectors = {(const char **)selectors.items, selectors.count},
                         .answers = json_writer_new(&answers)};
    json_open_object(snapshot.answers, NULL);

    bool ok = catalog_open(&snapshot.catalog, CATALOG_WITH_DETAILS, folders, error) &&
              dashboards_read(&snapshot.dashboards, folders, error) &&
              keep_listings(&snapshot, error);
    if (ok)
        keep_queries(&snapshot);
    json_close_object(snapshot.answers);
    ok = ok && interrupt_check(error);
    if (ok)
        write_page(buffer_span(&answers), out);
    json_writer_free(snapshot.answers);
    catalog_free(&snapshot.catalog);
    dashboards_free(&snapshot.dashboards);
    strings_free(&selectors);
    buffer_free(&answers);
    return ok;
}
