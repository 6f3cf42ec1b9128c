#include "report/listings.h"

#include "base/assets.h"
#include "base/json_writer.h"
#include "report/library.h"
#include "report/needs.h"
#include "report/runs.h"

bool list_runs(Db *db, RunListing listing, Buffer *out, Error *error)
{
    RunList runs = {0};
    bool ok = listing.selectors.count == 0 || runs_select(db, &listing.selectors, &runs, error);
    char *ids = runs_as_array(&runs);

    ok = ok && db_add_answer(db, asset_text("report/list_runs.sql"),
                             PARAMS({"ids", SQL_TEXT, runs.count ? ids : NULL},
                                    {"folder", SQL_TEXT, listing.folder},
                                    {"is_brief", SQL_BOOLEAN, listing.is_brief ? "t" : "f"}),
                             out, error);
    free(ids);
    runs_free(&runs);
    return ok;
}

static void put_param(JsonWriter *json, const QueryParam *param)
{
    json_open_object(json, NULL);
    json_put_text(json, "name", param->name);
    json_put_text(json, "type", param->type);
    json_put_text(json, "description", param->description);
    json_put_text(json, "default", param->default_value);
    json_put_words(json, "choices", param->choices.items, param->choices.count);
    json_put_bool(json, "is_required", param->is_required);
    json_close_object(json);
}

static void put_column(JsonWriter *json, const QueryColumn *column)
{
    json_open_object(json, NULL);
    json_put_text(json, "name", column->name);
    json_put_text(json, "title", column->title);
    json_put_text(json, "unit", column->unit);
    json_put_text(json, "description", column->description);
    json_put_text(json, "link", column->link);
    json_close_object(json);
}

static void put_header(JsonWriter *json, const Query *query)
{
    json_put_text(json, "title", query->title);
    json_put_text(json, "description", query->description);
    json_put_text(json, "caption", query->caption);
    json_put_text(json, "sql", query->sql);
    json_put_words(json, "needs", query->needs.items, query->needs.count);
    json_open_array(json, "entities");
    array_each(need, &query->needs) {
        if (need_is_recorded(*need))
            json_put_text(json, NULL, *need);
    }
    json_close_array(json);
    json_put_bool(json, "is_per_run", query->is_per_run);
    json_put_json(json, "chart", span_of(query->chart.json));
    json_open_array(json, "params");
    array_each(param, &query->params)
        put_param(json, param);
    json_close_array(json);
    json_open_array(json, "columns");
    array_each(column, &query->columns)
        put_column(json, column);
    json_close_array(json);
}

static void put_mistake(JsonWriter *json, const Error *mistake)
{
    char *line = error_as_line(mistake);

    json_put_text(json, "error", line);
    free(line);
}

void list_queries(const Catalog *catalog, Buffer *out)
{
    JsonWriter *json = json_writer_new(out);

    json_open_array(json, NULL);
    array_each(entry, catalog) {
        Error mistake;
        Query *query = catalog_read(entry, &mistake);

        json_open_object(json, NULL);
        json_put_text(json, "name", entry->name);
        json_put_text(json, "topic", entry->topic);
        if (query != NULL)
            put_header(json, query);
        else
            put_mistake(json, &mistake);
        json_close_object(json);
        query_free(query);
    }
    json_close_array(json);
    json_writer_free(json);
}

static void put_panel(JsonWriter *json, const Panel *panel)
{
    json_open_object(json, NULL);
    json_put_text(json, "query", panel->query);
    if (panel->mistake != NULL)
        json_put_text(json, "error", panel->mistake);
    json_open_object(json, "params");
    for (size_t i = 0; panel->mistake == NULL && i < panel->assignments.count; i++) {
        const char *assignment = panel->assignments.items[i];
        char *name = xstrndup(assignment, strcspn(assignment, "="));

        json_put_text(json, name, assignment + strlen(name) + 1);
        free(name);
    }
    json_close_object(json);
    json_close_object(json);
}

void list_dashboards(const Dashboards *dashboards, Buffer *out)
{
    JsonWriter *json = json_writer_new(out);

    json_open_array(json, NULL);
    array_each(dashboard, dashboards) {
        json_open_object(json, NULL);
        json_put_text(json, "name", dashboard->name);
        if (dashboard->mistake != NULL)
            json_put_text(json, "error", dashboard->mistake);
        else
            json_put_json(json, "spec", span_of(dashboard->json));
        json_put_text(json, "title", dashboard->title);
        json_put_text(json, "page", dashboard->page);
        json_put_words(json, "systems", dashboard->systems.items, dashboard->systems.count);
        json_open_array(json, "panels");
        array_each(panel, &dashboard->panels)
            put_panel(json, panel);
        json_close_array(json);
        json_close_object(json);
    }
    json_close_array(json);
    json_writer_free(json);
}

void list_library(const Query *query, Buffer *out)
{
    LibraryEntries entries = library_behind(query->sql);
    JsonWriter *json = json_writer_new(out);

    json_open_array(json, NULL);
    array_each(entry, &entries) {
        json_open_object(json, NULL);
        json_put_text(json, "name", (*entry)->name);
        json_put_text(json, "path", (*entry)->module->path);
        json_put_span(json, "sql", (*entry)->text);
        json_close_object(json);
    }
    json_close_array(json);
    json_writer_free(json);
    free(entries.items);
}

void describe_error(const Error *error, int64_t position, Buffer *out)
{
    JsonWriter *json = json_writer_new(out);

    json_open_object(json, NULL);
    json_put_text(json, "error", error->message);
    json_put_text(json, "detail", error->detail);
    json_put_text(json, "hint", error->hint);
    if (position > 0)
        json_put_int(json, "position", position);
    json_close_object(json);
    json_writer_free(json);
}
