/* The routes under /api/ that read. Each turns its request into one call to report/. */
#include "base/assets.h"
#include "base/json_writer.h"
#include "db/warehouse.h"
#include "report/chart_data.h"
#include "report/listings.h"
#include "server/app.h"

static bool answer_with_json(bool ok, Response *response)
{
    if (ok)
        response_start(response, 200, JSON_TYPE);
    return ok;
}

bool route_runs(App *app, Db *db, const Request *request, Response *response, Error *error)
{
    RunListing listing = {.selectors = request_values(request, "run"),
                          .folder = app->run_folder,
                          .is_brief = request_value(request, "brief") != NULL};

    warehouse_sweep(db);

    bool ok = list_runs(db, listing, &response->body, error);

    free(listing.selectors.items);
    return answer_with_json(ok, response);
}

bool route_schema(App *app, Db *db, const Request *request, Response *response, Error *error)
{
    Buffer tables = {0}, functions = {0};
    bool ok = db_add_answer(db, asset_text("server/schema.sql"), NULL, &tables, error) &&
              db_add_answer(db, asset_text("server/functions.sql"), NULL, &functions, error);
    JsonWriter *json = json_writer_new(&response->body);

    (void)request;
    json_open_object(json, NULL);
    json_put_json(json, "tables", buffer_span(&tables));
    json_put_json(json, "functions", buffer_span(&functions));
    json_put_text(json, "off_because", app->console_url ? NULL : app->console_reason.message);
    json_put_text(json, "hint", app->console_url ? NULL : app->console_reason.hint);
    json_close_object(json);
    json_writer_free(json);
    buffer_free(&tables);
    buffer_free(&functions);
    return answer_with_json(ok, response);
}

/* The user's folders are read for each request, so a new file shows at once. */
bool route_queries(App *app, Db *db, const Request *request, Response *response, Error *error)
{
    CatalogKind kind = request_value(request, "details") ? CATALOG_WITH_DETAILS : CATALOG_REPORTS;
    Catalog catalog;
    bool ok = catalog_open(&catalog, kind, &app->query_folders, error);

    (void)db;
    list_queries(&catalog, &response->body);
    catalog_free(&catalog);
    return answer_with_json(ok, response);
}

bool route_dashboards(App *app, Db *db, const Request *request, Response *response, Error *error)
{
    Dashboards dashboards;
    bool ok = dashboards_read(&dashboards, db, &app->query_folders, error);

    (void)request;
    list_dashboards(&dashboards, &response->body);
    dashboards_free(&dashboards);
    return answer_with_json(ok, response);
}

/* The one whose name ends the path. */
static Query *find_query(const App *app, const Request *request, Error *error)
{
    Catalog catalog;
    Query *query =
        catalog_open(&catalog, CATALOG_WITH_DETAILS, &app->query_folders, error)
            ? catalog_find(&catalog, strchr(request->path + strlen("/api/"), '/') + 1, error)
            : NULL;

    catalog_free(&catalog);
    return query;
}

bool route_library(App *app, Db *db, const Request *request, Response *response, Error *error)
{
    Query *query = find_query(app, request, error);
    bool ok = query != NULL;

    (void)db;
    if (ok)
        list_library(query, &response->body);
    query_free(query);
    return answer_with_json(ok, response);
}

static ChartView view_of(const Request *request)
{
    return (ChartView){.from = request_value(request, "from"),
                       .to = request_value(request, "to"),
                       .low = request_value(request, "low"),
                       .high = request_value(request, "high"),
                       .width = request_value(request, "width"),
                       .offset = request_value(request, "offset"),
                       .limit = request_value(request, "limit"),
                       .group = request_value(request, "group"),
                       .open = request_value(request, "open"),
                       .is_path_only = request_value(request, "path") != NULL,
                       .marked = request_value(request, "marked"),
                       .without = request_value(request, "without"),
                       .is_table = span_equals(span_of(request_value(request, "view")), "table"),
                       .sort = request_value(request, "sort"),
                       .is_descending = request_value(request, "descending") != NULL};
}

static bool answer_with_chart(Db *db, ChartRequest chart, Response *response, Error *error)
{
    if (!answer_with_json(chart_add_data(db, &chart, &response->body, error), response))
        return false;
    response_add_header(response, "X-Runsilo-Cache", chart.was_computed ? "miss" : "hit");
    return true;
}

static bool answer_with_rows(Db *db, ChartRequest *chart, const char *format, bool is_of_view,
                             Response *response, Error *error)
{
    const ReportRequest *report = &chart->report;

    if (strcmp(format, "json") == 0)
        return answer_with_json(report_add_rows(db, report, FORMAT_JSON, &response->body, error),
                                response);
    if (strcmp(format, "csv") != 0)
        return fail_usage(error, "format is csv or json; leave it out for a chart's data");
    if (is_of_view ? !chart_add_csv(db, chart, &response->body, error)
                   : !report_add_rows(db, report, FORMAT_CSV, &response->body, error))
        return false;
    response_start(response, 200, "text/csv");
    response_name_file(response, report->query->name, "csv");
    return true;
}

bool route_query(App *app, Db *db, const Request *request, Response *response, Error *error)
{
    Query *query = find_query(app, request, error);

    if (query == NULL)
        return false;

    const char *format = request_value(request, "format");
    ReportRequest report = {.query = query,
                            .selectors = request_values(request, "run"),
                            .assignments = request_values(request, "p")};
    ChartRequest chart = {.report = report, .view = view_of(request), .cache = &app->cache};
    bool is_of_view = request_value(request, "in_view") != NULL;
    bool ok = format ? answer_with_rows(db, &chart, format, is_of_view, response, error)
                     : answer_with_chart(db, chart, response, error);
    free(report.selectors.items);
    free(report.assignments.items);
    query_free(query);
    return ok;
}
