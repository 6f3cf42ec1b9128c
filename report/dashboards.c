#include "report/dashboards.h"

#include "report/catalog.h"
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
    const char *entry;

    if (!yaml_read_text(&reading->file, node, &entry))
        return false;

    Span rest = span_of(entry);
    array_push(&reading->dashboard.panels,
               (Panel){.query = arena_copy(reading->file.arena, span_next_word(&rest))});
    for (Span word; !span_is_empty(word = span_next_word(&rest));) {
        if (!span_contains(word, "="))
            return yaml_reject(&reading->file, node, "expected NAME=VALUE, not \"%.*s\"",
                               SPAN_ARGS(word));
        array_push(&array_last(&reading->dashboard.panels)->assignments,
                   arena_copy(reading->file.arena, word));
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

    (void)key_node;
    if (strcmp(key, "title") == 0)
        return yaml_read_text(&reading->file, value, &reading->dashboard.title);
    if (strcmp(key, "page") == 0)
        return yaml_read_text(&reading->file, value, &reading->dashboard.page);
    if (strcmp(key, "systems") == 0)
        return yaml_read_words(&reading->file, value, &reading->dashboard.systems);
    if (strcmp(key, "order") == 0)
        return read_order(reading, value);
    if (strcmp(key, "panels") != 0)
        return true;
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

static void add_mistake(Dashboards *dashboards, const char *name, const Error *mistake)
{
    insert(dashboards, name,
           (Dashboard){.mistake = arena_copy(&dashboards->arena, span_of(mistake->message)),
                       .order = DEFAULT_ORDER});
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
        insert(dashboards, name, reading.dashboard);
    } else {
        add_mistake(dashboards, name, &mistake);
        dashboard_free(&reading.dashboard);
    }
}

bool dashboards_read(Dashboards *dashboards, const Words *folders, Error *error)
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
    return ok;
}

void dashboards_free(Dashboards *dashboards)
{
    array_each(dashboard, dashboards)
        dashboard_free(dashboard);
    free(dashboards->items);
    arena_free(&dashboards->arena);
}
