/* /api/query/NAME: a report as a chart's data, or as all its rows. docs/dashboard.md has the form.
 */
#include "report/report.h"

#include "base/assets.h"
#include "base/dict.h"
#include "base/text.h"
#include "report/catalog.h"
#include "report/chart.h"
#include "report/results.h"
#include "report/summaries.h"
#include "server/app.h"

typedef struct {
    App *app;
    Db *db;
    const Request *request;
    const Query *query;
    Arguments arguments;
    Strings groups;
    char *sql;         /* of the chart */
    size_t view_start; /* in the arguments, of which :is_summarized is the first of the view */
    bool is_zoomed;
    bool was_computed;
} Asking;

static bool add_view(Asking *asking, Error *error)
{
    static const struct {
        const char *key, *param;
        SqlType type;
        const char *otherwise;
        int64_t least, most;
    } views[] = {{"from", "view_from", SQL_DOUBLE},
                 {"to", "view_to", SQL_DOUBLE},
                 {"low", "view_low", SQL_DOUBLE},
                 {"high", "view_high", SQL_DOUBLE},
                 {"width", "view_width", SQL_INTEGER, "1000", 10, 4000},
                 {"offset", "view_offset", SQL_INTEGER, "0", 0, 2000000000},
                 {"limit", "view_limit", SQL_INTEGER, "100", 0, 10000},
                 {"group", "view_group", SQL_INTEGER, "1", 1, INT32_MAX},
                 {"open", "view_open", SQL_TEXT, "[]"}};

    asking->view_start = asking->arguments.count - 1;
    *array_last(&asking->arguments) = (Param){"is_summarized", SQL_BOOLEAN, "f"};
    for (size_t i = 0; i < LENGTH(views); i++) {
        const char *value = request_value(asking->request, views[i].key);
        int64_t integer;
        double number;

        if (value != NULL && views[i].type == SQL_DOUBLE &&
            !span_to_double(span_of(value), &number))
            return fail_usage(error, "%s must be a number", views[i].key);
        if (value != NULL && views[i].type == SQL_INTEGER &&
            (!span_to_int(span_of(value), &integer) || integer < views[i].least ||
             integer > views[i].most))
            return fail_usage(error, "%s must be a whole number from %d to %d", views[i].key,
                              (int)views[i].least, (int)views[i].most);
        asking->is_zoomed |= value != NULL && strcmp(views[i].key, "width") != 0;
        array_push(&asking->arguments,
                   (Param){views[i].param, views[i].type, value ? value : views[i].otherwise});
    }
    array_push(&asking->arguments, (Param){0});
    return true;
}

static const char *kind_of(Oid type)
{
    CellType cell = cell_type(type);

    return cell == CELL_INTEGER || cell == CELL_DECIMAL ? "number"
           : cell == CELL_TIMESTAMP                     ? "time"
                                                        : "text";
}

static bool is_table(const Request *request)
{
    const char *view = request_value(request, "view");
    return view != NULL && strcmp(view, "table") == 0;
}

static PGresult *fetch_rows(const Asking *asking, const char *sql, Error *error)
{
    return results_fetch(asking->db, &(SqlRequest){.sql = sql, .params = asking->arguments.items},
                         error);
}

static bool describe(Asking *asking, Buffer *out, Error *error)
{
    const Request *request = asking->request;
    char *sql = chart_describing_sql(asking->query);
    PGresult *columns = fetch_rows(asking, sql, error);
    ChartView view = {is_table(request), request_value(request, "sort"),
                      request_value(request, "descending") != NULL};

    free(sql);
    if (columns == NULL) {
        error_context(error, "%s", asking->query->path);
        return false;
    }
    buffer_add(out, "{\"columns\":[");
    for (int i = 0; i < PQnfields(columns); i++) {
        buffer_add(out, i ? ",{\"name\":" : "{\"name\":");
        text_add_json(out, span_of(PQfname(columns, i)));
        json_add_member(out, "kind", kind_of(PQftype(columns, i)));
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, ']');
    asking->sql = chart_sql(asking->query, columns, view, error);
    PQclear(columns);
    return asking->sql != NULL;
}

static void add_chart_to_key(const Asking *asking, size_t argument_count, Buffer *key)
{
    for (size_t i = 0; i < argument_count; i++) {
        const Param *argument = &asking->arguments.items[i];

        if (argument->value != NULL)
            json_add_member(key, argument->name, argument->value);
    }
    buffer_add(key, asking->sql);
}

/* A user's query may read other runs than its own. */
static bool make_key(const Asking *asking, Buffer *key, Error *error)
{
    bool is_wide = !asking->query->is_per_run || !asking->query->is_built_in;
    PGresult *stamp = db_query(
        asking->db, asset_text("report/run_stamp.sql"),
        PARAMS(asking->arguments.items[0], {"is_wide", SQL_BOOLEAN, is_wide ? "t" : "f"}), error);

    if (stamp == NULL)
        return false;
    buffer_printf(key, "%s\n", PQgetvalue(stamp, 0, 0));
    add_chart_to_key(asking, asking->arguments.count, key);
    PQclear(stamp);
    return true;
}

/* The chart's data, and after it what the query told. */
static bool compute(Asking *asking, bool is_summarized, Buffer *out, Error *error)
{
    Param *choice = &asking->arguments.items[asking->view_start];
    Strings told = {0};

    choice->value = is_summarized ? "t" : "f";
    db_keep_notices(asking->db, &told);
    PGresult *result = fetch_rows(asking, asking->sql, error);
    db_keep_notices(asking->db, NULL);
    choice->value = "f";

    bool ok = result != NULL;
    if (ok)
        buffer_add_bytes(out, PQgetvalue(result, 0, 0), (size_t)PQgetlength(result, 0, 0));
    json_add_list(out, "warnings", (const char *const *)told.items, told.count);
    strings_free(&told);
    PQclear(result);
    return ok;
}

static Summary summary_of(const Asking *asking, const RunRef *run)
{
    Buffer key = {0};

    add_chart_to_key(asking, asking->view_start, &key);

    Summary summary = {asking->db, run->run_id, (int64_t)hash_bytes(buffer_span(&key))};
    buffer_free(&key);
    return summary;
}

static bool summarize(Asking *asking, const RunRef *run, Error *error)
{
    Summary summary = summary_of(asking, run);
    bool is_ours, is_found = true;

    if (!summary_claim(summary, asking->app->summarizing == SUMMARIZE_ALL, &is_ours, error) ||
        (is_ours && !summary_find(summary, NULL, &is_found, error)))
        return false;
    if (is_found)
        return true;

    char *storing = chart_summarizing_sql(asking->query);
    Buffer data = {0};
    bool ok = (storing == NULL || db_run(asking->db, storing, asking->arguments.items, error)) &&
              compute(asking, true, &data, error) &&
              summary_keep(summary, buffer_text(&data), error);
    buffer_free(&data);
    free(storing);
    return ok;
}

static bool fetch(Asking *asking, const RunRef *run, Buffer *out, Error *error)
{
    bool is_found = false;

    if (asking->query->is_built_in && asking->query->is_per_run &&
        !summary_find(summary_of(asking, run), asking->is_zoomed ? NULL : out, &is_found, error))
        return false;
    return (is_found && !asking->is_zoomed) || compute(asking, is_found, out, error);
}

static bool add_part(Asking *asking, const RunRef *run, Buffer *out, Error *error)
{
    Buffer key = {0};

    asking->arguments.items[0].value = INT_TEXT(run->run_id);
    buffer_printf(out, "{\"run_id\":%d", run->run_id);
    json_add_member(out, "run", run->label);
    buffer_add(out, ",\"data\":");

    bool ok = make_key(asking, &key, error);
    if (ok && asking->app->summarizing) {
        ok = !asking->query->is_built_in || summarize(asking, run, error);
    } else if (ok && !cache_get(&asking->app->cache, buffer_span(&key), out)) {
        size_t start = out->length;

        if ((ok = fetch(asking, run, out, error)))
            cache_put(&asking->app->cache, buffer_span(&key), span_from(buffer_span(out), start));
        asking->was_computed = true;
    }
    asking->arguments.items[0].value = NO_RUN;
    buffer_add_char(out, '}');
    buffer_free(&key);
    return ok;
}

static bool choose_runs(Asking *asking, const Words *selectors, RunList *runs, Response *response,
                        Error *error)
{
    if (!asking->query->is_per_run)
        array_push(runs, (RunRef){0});
    if (!report_resolve_groups(asking->db, asking->query, selectors, &asking->arguments,
                               &asking->groups, error) ||
        (asking->query->is_per_run && !report_choose_runs(asking->db, selectors, runs, error)))
        response->status = error->is_usage ? 400 : 404;
    return response->status == 0;
}

static bool answer_chart(Asking *asking, const Words *selectors, Response *response, Error *error)
{
    Db *db = asking->db;
    Buffer *out = &response->body;
    RunList runs = {0};
    bool ok = add_view(asking, error) &&
              db_begin(db, asking->app->summarizing ? DB_WRITE : DB_READ, error) &&
              choose_runs(asking, selectors, &runs, response, error) &&
              (!asking->query->is_per_run || db_guard_planner(db, error)) &&
              describe(asking, out, error);

    json_add_list(out, "groups", (const char *const *)asking->groups.items, asking->groups.count);
    buffer_printf(out, ",\"chart\":%s,\"parts\":[", asking->query->chart.json);
    array_each(run, &runs) {
        buffer_add(out, run == runs.items ? "" : ",");
        ok = ok && add_part(asking, run, out, error);
    }
    buffer_add(out, "]}\n");
    if ((ok = db_end(db, ok, error))) {
        response_start(response, 200, JSON_TYPE);
        response_add_header(response, "X-Runsilo-Cache", asking->was_computed ? "miss" : "hit");
    }
    runs_free(&runs);
    return ok;
}

static bool answer_rows(Asking *asking, const Words *selectors, Format format, Response *response,
                        Error *error)
{
    Buffer *body = &response->body;
    Writer writer = {open_memstream(&body->data, &body->length), format};

    if (writer.out == NULL)
        return fail_errno(error, "cannot hold the rows");

    bool ok =
        report_write(asking->db, asking->query, selectors, &asking->arguments, &writer, error);
    fclose(writer.out);
    body->capacity = body->length + 1;
    if (ok)
        response_start(response, 200, format == FORMAT_CSV ? "text/csv" : JSON_TYPE);
    else if (*error->sqlstate == '\0')
        response->status = error->is_usage ? 400 : 404;
    if (ok && format == FORMAT_CSV)
        response_name_file(response, asking->query->name, "csv");
    return ok;
}

static bool answer(Asking *asking, Response *response, Error *error)
{
    const Request *request = asking->request;
    const char *format = request_value(request, "format");
    Words selectors = request_values(request, "run"), given = request_values(request, "p");
    bool ok = report_bind(asking->query, &given, &asking->arguments, error);
    if (ok && format == NULL)
        ok = answer_chart(asking, &selectors, response, error);
    else if (ok && (strcmp(format, "csv") == 0 || strcmp(format, "json") == 0))
        ok = answer_rows(asking, &selectors, *format == 'c' ? FORMAT_CSV : FORMAT_JSON, response,
                         error);
    else if (ok)
        ok = fail_usage(error, "format is csv or json; leave it out for a chart's data");
    free(selectors.items);
    free(given.items);
    return ok;
}

bool route_query(App *app, Db *db, const Request *request, Response *response, Error *error)
{
    Catalog catalog;
    Query *query = catalog_open(&catalog, CATALOG_WITH_DETAILS, &app->query_folders, error)
                       ? catalog_find(&catalog, request->path + strlen("/api/query/"), error)
                       : NULL;
    Asking asking = {app, db, request, query};
    bool ok = query != NULL && answer(&asking, response, error);

    if (query == NULL)
        response->status = 404;
    free(asking.arguments.items);
    strings_free(&asking.groups);
    free(asking.sql);
    query_free(query);
    catalog_free(&catalog);
    return ok;
}
