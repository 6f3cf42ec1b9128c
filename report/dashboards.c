#include "report/dashboards.h"

#include <ctype.h>

#include "base/message.h"
#include "base/suggest.h"
#include "report/catalog.h"
#include "report/report.h"
#include "report/yaml_json.h"

/* After the built-in sections. */
#define DEFAULT_ORDER 100

typedef struct {
    Dashboard dashboard;
    YamlFile file;
    bool has_panels;
} Reading;

static bool read_panel(void *context, const yaml_node_t *node)
{
    Reading *reading = context;
    Arena *arena = reading->file.arena;
    Panel panel = {.line = yaml_line(node)};
    const char *entry;

    if (!yaml_read_text(&reading->file, node, &entry))
        return false;

    Span rest = span_of(entry);
    panel.query = arena_copy(arena, span_next_word(&rest));
    for (Span word; !span_is_empty(word = span_next_word(&rest));)
        array_push(&panel.assignments, arena_copy(arena, word));
    array_push(&reading->dashboard.panels, panel);
    return true;
}

static bool read_page(Reading *reading, const yaml_node_t *node)
{
    static const char *const pages[] = {"overview", "compare", "task",      "worker",
                                        "file",     "call",    "right_size"};

    if (!yaml_read_text(&reading->file, node, &reading->dashboard.page))
        return false;
    for (size_t i = 0; i < LENGTH(pages); i++) {
        if (strcmp(reading->dashboard.page, pages[i]) == 0)
            return true;
    }
    return yaml_reject(
        &reading->file, node,
        "a page is overview, compare, task, worker, file, call or right_size, not \"%s\"",
        reading->dashboard.page);
}

static bool read_systems(Reading *reading, const yaml_node_t *node)
{
    reading->dashboard.systems_line = yaml_line(node);
    if (!yaml_read_words(&reading->file, node, &reading->dashboard.systems))
        return false;
    array_each(system, &reading->dashboard.systems) {
        for (char *letter = (char *)*system; *letter != '\0'; letter++)
            *letter = (char)tolower((unsigned char)*letter);
    }
    return true;
}

static bool read_order(Reading *reading, const yaml_node_t *node)
{
    const char *text;

    return yaml_read_text(&reading->file, node, &text) &&
           (span_to_double(span_of(text), &reading->dashboard.order) ||
            yaml_reject(&reading->file, node, "order is a number, not \"%s\"", text));
}

static bool read_member(void *context, const yaml_node_t *key_node, const char *key,
                        const yaml_node_t *value)
{
    Reading *reading = context;

    if (strcmp(key, "title") == 0)
        return yaml_read_text(&reading->file, value, &reading->dashboard.title);
    if (strcmp(key, "page") == 0)
        return read_page(reading, value);
    if (strcmp(key, "systems") == 0)
        return read_systems(reading, value);
    if (strcmp(key, "order") == 0)
        return read_order(reading, value);
    if (strcmp(key, "panels") != 0)
        return yaml_reject_key(&reading->file, key_node, "title, order, systems, page and panels");
    reading->has_panels = true;
    return yaml_read_list(&reading->file, value, read_panel, reading);
}

static bool read_document(Reading *reading)
{
    YamlFile *file = &reading->file;
    const yaml_node_t *top = yaml_top(file);
    Buffer json = {0};
    bool ok = top == NULL || (yaml_read_mapping(file, top, read_member, reading) &&
                              yaml_add_json(&json, file, top));

    reading->dashboard.json = arena_copy(file->arena, buffer_span(&json));
    buffer_free(&json);
    return ok && (reading->has_panels ||
                  fail(file->error, "%s:1: a dashboard needs a list of panels", file->path));
}

static void dashboard_free(Dashboard *dashboard)
{
    array_each(panel, &dashboard->panels)
        free(panel->assignments.items);
    free(dashboard->panels.items);
    free(dashboard->systems.items);
}

/* Puts it after all those whose order is not higher. */
static void insert(Dashboards *dashboards, const char *name, Dashboard dashboard)
{
    dashboard.name = arena_copy(&dashboards->arena, span_of(name));
    array_push(dashboards, dashboard);

    Dashboard *place = array_last(dashboards);
    for (; place > dashboards->items && place[-1].order > dashboard.order; place--)
        place[0] = place[-1];
    *place = dashboard;
}

static const char *keep_mistake(Dashboards *dashboards, const Error *mistake)
{
    char *line = error_as_line(mistake);
    const char *kept = arena_copy(&dashboards->arena, span_of(line));

    free(line);
    return kept;
}

static void add_mistake(Dashboards *dashboards, const char *name, const Error *mistake)
{
    insert(dashboards, name,
           (Dashboard){.mistake = keep_mistake(dashboards, mistake), .order = DEFAULT_ORDER});
}

void dashboards_add(Dashboards *dashboards, const char *name, const char *path, Span text)
{
    Error mistake;
    Reading reading = {.dashboard.order = DEFAULT_ORDER,
                       .file = {.path = path, .arena = &dashboards->arena, .error = &mistake}};
    bool ok = yaml_open(&reading.file, text, "it");

    if (ok) {
        ok = read_document(&reading);
        yaml_close(&reading.file);
    }
    if (ok) {
        reading.dashboard.path = arena_copy(&dashboards->arena, span_of(path));
        insert(dashboards, name, reading.dashboard);
    } else {
        add_mistake(dashboards, name, &mistake);
        dashboard_free(&reading.dashboard);
    }
}

static bool check_panel(const Panel *panel, const Catalog *queries, Error *mistake)
{
    Query *query = catalog_find(queries, panel->query, mistake);
    /* A mistake in the query's own file is shown with that file's name. */
    bool ok = query != NULL || !mistake->is_not_found;

    array_each(assignment, &panel->assignments) {
        if (ok && (**assignment == '=' || strchr(*assignment, '=') == NULL))
            ok = fail(mistake, "a parameter is written as NAME=VALUE, with no spaces");
        else if (ok && query != NULL)
            ok = report_check_assignment(query, *assignment, mistake);
    }
    query_free(query);
    return ok;
}

/* A system with no run in this warehouse is no mistake, unless it is all but one that has. */
static bool check_systems(const Dashboard *dashboard, const PGresult *stored, Error *mistake)
{
    array_each(system, &dashboard->systems) {
        const char *nearest = NULL;
        size_t least = strlen(*system) < 6 ? 2 : 3;

        for (int row = 0; row < PQntuples(stored); row++) {
            size_t distance = edit_distance(*system, db_text(stored, row, 0));

            if (distance < least) {
                least = distance;
                nearest = db_text(stored, row, 0);
            }
        }
        if (nearest != NULL && least > 0)
            return fail(mistake, "%s:%d: no run is of the system \"%s\"; did you mean %s?",
                        dashboard->path, dashboard->systems_line, *system, nearest);
    }
    return true;
}

static void check_dashboard(Dashboards *dashboards, Dashboard *dashboard, const Catalog *queries,
                            const PGresult *systems)
{
    Error mistake;

    array_each(panel, &dashboard->panels) {
        if (check_panel(panel, queries, &mistake))
            continue;
        if (strchr(mistake.hint, '`') != NULL)
            *mistake.hint = '\0'; /* It names a command, and this is read on the page. */
        error_context(&mistake, "%s:%d", dashboard->path, panel->line);
        panel->mistake = keep_mistake(dashboards, &mistake);
    }
    if (!check_systems(dashboard, systems, &mistake)) {
        dashboard_free(dashboard);
        *dashboard =
            (Dashboard){.name = dashboard->name, .mistake = keep_mistake(dashboards, &mistake)};
    }
}

static bool check_own(Dashboards *dashboards, Db *db, const Words *folders, Error *error)
{
    Catalog queries;
    PGresult *systems = catalog_open(&queries, CATALOG_WITH_DETAILS, folders, error)
                            ? db_query(db, "SELECT DISTINCT system FROM run", NULL, error)
                            : NULL;
    bool ok = systems != NULL;

    array_each(dashboard, dashboards) {
        if (ok && dashboard->mistake == NULL)
            check_dashboard(dashboards, dashboard, &queries, systems);
    }
    PQclear(systems);
    catalog_free(&queries);
    return ok;
}

bool dashboards_read(Dashboards *dashboards, Db *db, const Words *folders, Error *error)
{
    Catalog catalog;
    bool ok = catalog_open(&catalog, CATALOG_DASHBOARDS, folders, error);

    *dashboards = (Dashboards){0};
    array_each(entry, &catalog) {
        Buffer text = {0};
        Error mistake;

        if (catalog_text(entry, &text, &mistake))
            dashboards_add(dashboards, entry->name, entry->path, buffer_span(&text));
        else
            add_mistake(dashboards, entry->name, &mistake);
        buffer_free(&text);
    }
    catalog_free(&catalog);
    return ok && check_own(dashboards, db, folders, error);
}

void dashboards_say_mistakes(const Dashboards *dashboards)
{
    array_each(dashboard, dashboards) {
        if (dashboard->mistake != NULL)
            say("warning: %s", dashboard->mistake);
        array_each(panel, &dashboard->panels) {
            if (panel->mistake != NULL)
                say("warning: %s", panel->mistake);
        }
    }
}

void dashboards_free(Dashboards *dashboards)
{
    array_each(dashboard, dashboards)
        dashboard_free(dashboard);
    free(dashboards->items);
    arena_free(&dashboards->arena);
}
