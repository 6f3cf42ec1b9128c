/* The routes that say what there is: runs, tables, queries and dashboards. */
#include "base/assets.h"
#include "base/text.h"
#include "report/catalog.h"
#include "report/runs.h"
#include "report/yaml_json.h"
#include "server/app.h"

static bool add_answer(Db *db, const char *name, const Param *params, Buffer *out, Error *error)
{
    PGresult *result = db_query(db, asset_text(name), params, error);
    bool ok = result != NULL;

    if (ok)
        buffer_add(out, PQgetvalue(result, 0, 0));
    PQclear(result);
    return ok;
}

bool route_runs(App *app, Db *db, const Request *request, Response *response, Error *error)
{
    Words selectors = request_values(request, "run");
    RunList runs = {0};
    bool ok = selectors.count == 0 || runs_select(db, &selectors, &runs, error);
    char *ids = runs_as_array(&runs);

    if (!ok)
        response->status = 404;
    ok = ok && add_answer(db, "report/list_runs.sql",
                          PARAMS({"ids", SQL_TEXT, runs.count ? ids : NULL},
                                 {"folder", SQL_TEXT, app->run_folder}),
                          &response->body, error);
    if (ok)
        response_start(response, 200, JSON_TYPE);
    free(ids);
    runs_free(&runs);
    free(selectors.items);
    return ok;
}

bool route_schema(App *app, Db *db, const Request *request, Response *response, Error *error)
{
    Buffer *out = &response->body;

    (void)request;
    buffer_add(out, "{\"tables\":");
    if (!add_answer(db, "server/schema.sql", NULL, out, error))
        return false;
    json_add_member(out, "off_because", app->console_url ? NULL : app->console_reason.message);
    json_add_member(out, "hint", app->console_url ? NULL : app->console_reason.hint);
    buffer_add_char(out, '}');
    response_start(response, 200, JSON_TYPE);
    return true;
}

static void begin_named(Buffer *out, const char *name, bool is_first)
{
    buffer_add(out, is_first ? "{\"name\":" : ",{\"name\":");
    text_add_json(out, span_of(name));
}

static void add_header(Buffer *out, const Query *query)
{
    json_add_member(out, "title", query->title);
    json_add_member(out, "description", query->description);
    json_add_member(out, "sql", query->sql);
    json_add_list(out, "needs", query->needs.items, query->needs.count);
    buffer_printf(out, ",\"is_per_run\":%s,\"chart\":%s,\"params\":[",
                  query->is_per_run ? "true" : "false", query->chart.json);
    array_each(param, &query->params) {
        begin_named(out, param->name, param == query->params.items);
        json_add_member(out, "type", param->type);
        json_add_member(out, "description", param->description);
        json_add_member(out, "default", param->default_value);
        json_add_list(out, "choices", param->choices.items, param->choices.count);
        buffer_printf(out, ",\"is_required\":%s}", param->is_required ? "true" : "false");
    }
    buffer_add(out, "],\"columns\":[");
    array_each(column, &query->columns) {
        begin_named(out, column->name, column == query->columns.items);
        json_add_member(out, "unit", column->unit);
        json_add_member(out, "description", column->description);
        json_add_member(out, "link", column->link);
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, ']');
}

static bool add_query(Buffer *out, const CatalogEntry *entry, Error *error)
{
    Query *query = catalog_read(entry, error);
    bool ok = query != NULL;

    if (ok)
        add_header(out, query);
    query_free(query);
    return ok;
}

static bool add_dashboard(Buffer *out, const CatalogEntry *entry, Error *error)
{
    Buffer text = {0}, json = {0};
    bool ok = catalog_text(entry, &text, error) &&
              yaml_text_add_json(&json, entry->path, buffer_span(&text), error);

    if (ok)
        buffer_printf(out, ",\"spec\":%s", buffer_text(&json));
    buffer_free(&text);
    buffer_free(&json);
    return ok;
}

/* The folders are read each time, so a new file shows at once. One with a mistake has an error. */
static bool list_catalog(const App *app, CatalogKind kind, Response *response, Error *error)
{
    Buffer *out = &response->body;
    Catalog catalog;
    bool ok = catalog_open(&catalog, kind, &app->query_folders, error);

    buffer_add_char(out, '[');
    array_each(entry, &catalog) {
        Error mistake;

        begin_named(out, entry->name, entry == catalog.items);
        json_add_member(out, "topic", entry->topic);
        if (!(kind == CATALOG_DASHBOARDS ? add_dashboard : add_query)(out, entry, &mistake))
            json_add_member(out, "error", mistake.message);
        buffer_add(out, "}\n");
    }
    buffer_add_char(out, ']');
    if (ok)
        response_start(response, 200, JSON_TYPE);
    catalog_free(&catalog);
    return ok;
}

bool route_queries(App *app, Db *db, const Request *request, Response *response, Error *error)
{
    (void)db;
    return list_catalog(app,
                        request_value(request, "details") ? CATALOG_WITH_DETAILS : CATALOG_REPORTS,
                        response, error);
}

bool route_dashboards(App *app, Db *db, const Request *request, Response *response, Error *error)
{
    (void)db, (void)request;
    return list_catalog(app, CATALOG_DASHBOARDS, response, error);
}
