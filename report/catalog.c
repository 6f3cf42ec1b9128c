#include "report/catalog.h"

#include <assert.h>

#include "base/assets.h"
#include "base/files.h"
#include "base/suggest.h"
#include "report/findings.h"

/* Also ends a loop of links. */
#define DEEPEST_FOLDER 8

static void entry_free(CatalogEntry *entry)
{
    free(entry->name);
    free(entry->topic);
    free(entry->path);
    catalog_free(&entry->findings);
}

static CatalogEntry *entry_named(const Catalog *catalog, const char *name)
{
    array_each(entry, catalog) {
        if (strcmp(entry->name, name) == 0)
            return entry;
    }
    return NULL;
}

static bool is_of_kind(const char *path, CatalogKind kind)
{
    const char *dot = strrchr(path, '.');
    Span ending = span_of(dot ? dot + 1 : "");

    if (kind == CATALOG_DASHBOARDS)
        return span_equals_nocase(ending, "yaml") || span_equals_nocase(ending, "yml");
    return span_equals_nocase(ending, "sql");
}

static void add_entry(Catalog *catalog, const char *path, const char *built_in_text)
{
    char *folder = path_parent(path);
    CatalogEntry entry = {path_name(path), path_name(folder), xstrdup(path), built_in_text};

    free(folder);
    *strrchr(entry.name, '.') = '\0';
    if (strcmp(entry.topic, "findings") == 0 && is_of_kind(path, CATALOG_REPORTS))
        catalog = &catalog->items[0].findings;

    CatalogEntry *earlier = entry_named(catalog, entry.name);
    if (earlier == NULL) {
        array_push(catalog, entry);
        return;
    }
    entry_free(earlier);
    *earlier = entry;
}

static bool add_folder(Catalog *catalog, CatalogKind kind, const char *folder, int depth,
                       Error *error)
{
    Strings names = {0};
    bool ok = depth < DEEPEST_FOLDER ? folder_list(folder, &names, error)
                                     : fail(error, "%s: folders of queries nest more than %d deep",
                                            folder, DEEPEST_FOLDER);

    array_each(name, &names) {
        char *path = path_join(folder, *name);
        bool is_wanted = ok && (*name)[0] != '.';

        if (is_wanted && path_is_folder(path))
            ok = add_folder(catalog, kind, path, depth + 1, error);
        else if (is_wanted && is_of_kind(*name, kind))
            add_entry(catalog, path, NULL);
        free(path);
    }
    strings_free(&names);
    return ok;
}

static bool add_folders_of_variable(Catalog *catalog, CatalogKind kind, Error *error)
{
    Strings folders = paths_in_variable("RUNSILO_QUERIES");
    bool ok = true;

    array_each(folder, &folders)
        ok = ok && add_folder(catalog, kind, *folder, 0, error);
    if (!ok)
        error_context(error, "RUNSILO_QUERIES");
    strings_free(&folders);
    return ok;
}

static int by_topic_and_name(const void *left, const void *right)
{
    const CatalogEntry *a = left, *b = right;
    int order = strcmp(a->topic, b->topic);

    return order ? order : strcmp(a->name, b->name);
}

bool catalog_open(Catalog *catalog, CatalogKind kind, const Words *folders, Error *error)
{
    *catalog = (Catalog){0};
    if (kind != CATALOG_DASHBOARDS)
        array_push(catalog,
                   (CatalogEntry){xstrdup("explain"), xstrdup("path"), xstrdup(EXPLAIN_PATH)});
    for (const Asset *asset = assets; asset->path != NULL; asset++) {
        Span path = span_of(asset->path);
        bool is_left_out = span_equals(path, EXPLAIN_PATH) ||
                           (kind == CATALOG_REPORTS && span_starts_with(path, "queries/details/"));

        if (span_starts_with(path, "queries/") && is_of_kind(asset->path, kind) && !is_left_out)
            add_entry(catalog, asset->path, asset->text);
    }

    bool ok = folders == NULL || add_folders_of_variable(catalog, kind, error);
    for (size_t i = 0; ok && folders != NULL && i < folders->count; i++)
        ok = add_folder(catalog, kind, folders->items[i], 0, error);
    if (catalog->count > 0)
        qsort(catalog->items, catalog->count, sizeof(*catalog->items), by_topic_and_name);
    return ok;
}

bool catalog_text(const CatalogEntry *entry, Buffer *text, Error *error)
{
    if (entry->built_in_text == NULL)
        return file_read(entry->path, text, error);
    buffer_add(text, entry->built_in_text);
    return true;
}

/* A finding with a mistake in its header is left out, and `explain` says so when it is run. */
static Query *read_findings(const Catalog *entries, Error *error)
{
    Query read = {.is_built_in = true};

    array_each(entry, entries) {
        Error mistake;
        Query *finding = catalog_read(entry, &mistake);

        read.is_built_in = read.is_built_in && entry->built_in_text != NULL;
        if (finding != NULL && finding_check(finding, &mistake)) {
            array_push(&read.findings, finding);
        } else {
            array_push(&read.mistakes, error_as_line(&mistake));
            query_free(finding);
        }
    }

    Query *query = findings_compose(read.findings.items, read.findings.count, error);
    assert(query != NULL); /* since its header is our own */
    query->is_built_in = read.is_built_in;
    query->findings = read.findings;
    query->mistakes = read.mistakes;
    return query;
}

Query *catalog_read(const CatalogEntry *entry, Error *error)
{
    Buffer text = {0};

    if (strcmp(entry->path, EXPLAIN_PATH) == 0)
        return read_findings(&entry->findings, error);

    Query *query = catalog_text(entry, &text, error)
                       ? query_parse(entry->name, entry->path, buffer_text(&text), error)
                       : NULL;
    if (query != NULL)
        query->is_built_in = entry->built_in_text != NULL;
    buffer_free(&text);
    return query;
}

Query *catalog_find(const Catalog *catalog, const char *name, Error *error)
{
    const CatalogEntry *found = entry_named(catalog, name);
    Strings names = {0};

    if (found != NULL)
        return catalog_read(found, error);
    array_each(entry, catalog)
        array_push(&names, xstrdup(entry->name));
    error_set(error, "there is no report named \"%s\"", name);
    error->is_not_found = true;
    if (!suggest_nearest(error, name, &names))
        error_hint(error, "`runsilo report` lists them");
    strings_free(&names);
    return NULL;
}

void catalog_free(Catalog *catalog)
{
    array_each(entry, catalog)
        entry_free(entry);
    free(catalog->items);
}
