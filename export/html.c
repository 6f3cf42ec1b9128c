#include "export/html.h"

#include "base/interrupt.h"
#include "base/message.h"
#include "base/text.h"
#include "report/catalog.h"

/* The page says where it meets these. */
#define SUBGRAPHS_KEPT 10
#define LARGEST_CSV ((size_t)1 << 20)

#define HEAD                                                                                    \
    "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">"                               \
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">"                  \
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src blob: " \
    "data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\"><title>runsilo</title>\n"

typedef struct {
    App *app;
    Buffer runs; /* as a query string */
    Buffer json;
    char *dashboards;
} Snapshot;

/* Keeps an answer, or its error, under the key "PATH?MORE". Gives its size. */
static size_t keep(Snapshot *snapshot, const char *path, const char *more, bool takes_runs)
{
    char *full_path = xasprintf("/api/%s", path), *key = xasprintf("%s?%s", path, more);
    Request request = {"GET", full_path, .client_fd = -1};
    Response response = {0};
    bool is_csv = span_starts_with(span_of(more), "format=csv");

    request_add_arguments(&request, span_of(more));
    request_add_arguments(&request, takes_runs ? buffer_span(&snapshot->runs) : (Span){0});
    app_answer(snapshot->app, &request, &response);

    size_t size = response.body.length;
    if (!is_csv || (response.status == 200 && size <= LARGEST_CSV)) {
        buffer_add_char(&snapshot->json, snapshot->json.length ? ',' : '{');
        text_add_json(&snapshot->json, span_of(key));
        buffer_add_char(&snapshot->json, ':');
        (is_csv ? text_add_json : buffer_add_span)(&snapshot->json, buffer_span(&response.body));
    }
    response_free(&response);
    request_free(&request);
    free(full_path);
    free(key);
    return size;
}

/* A dashboard may set a query's parameters, in a text "NAME KEY=VALUE...". */
static void keep_variant(Snapshot *snapshot, const char *path, Span settings)
{
    static const char *const views[] = {"", "view=table&", "format=csv&"};
    Buffer more = {0};

    for (size_t i = 0; i < LENGTH(views); i++) {
        more.length = 0;
        buffer_add(&more, views[i]);
        for (Span rest = settings, value, key; !span_is_empty(value = span_next_word(&rest));) {
            if (span_split(&value, '=', &key))
                buffer_printf(&more, "p=%.*s%%3D%.*s&", SPAN_ARGS(key), SPAN_ARGS(value));
        }
        more.length -= more.length > 0;
        keep(snapshot, path, buffer_text(&more), true);
    }
    buffer_free(&more);
}

static void keep_query(Snapshot *snapshot, const Query *query)
{
    char *path = xasprintf("query/%s", query->name), more[32];
    char *quoted = xasprintf("\"%s ", query->name);

    status_show(query->name);
    keep(snapshot, path, "", query->is_per_run);
    keep(snapshot, path, "view=table", query->is_per_run);
    keep(snapshot, path, "format=csv", query->is_per_run);
    for (Span rest = span_of(snapshot->dashboards); span_skip_past(&rest, quoted);)
        keep_variant(snapshot, path, span_until(rest, "\""));
    for (int group = 2; group <= SUBGRAPHS_KEPT && strcmp(query->chart.wrapper, "graph") == 0;
         group++) {
        snprintf(more, sizeof(more), "group=%d", group);
        keep(snapshot, path, more, true);
    }
    free(quoted);
    free(path);
}

static bool keep_queries(Snapshot *snapshot, Error *error)
{
    Catalog catalog;
    bool ok = catalog_open(&catalog, CATALOG_WITH_DETAILS, &snapshot->app->query_folders, error);

    array_each(entry, &catalog) {
        Error ignored; /* the list of queries has it */
        Query *query = catalog_read(entry, &ignored);

        /* It holds no other run's data. */
        if (ok && query != NULL && query->is_per_run &&
            (strcmp(entry->topic, "details") != 0 || strcmp(entry->name, "run.problems") == 0))
            keep_query(snapshot, query);
        query_free(query);
    }
    catalog_free(&catalog);
    return ok;
}

bool snapshot_write(App *app, const RunList *runs, FILE *out, Error *error)
{
    Snapshot snapshot = {app};

    if (page_file("app.js") == NULL)
        return fail(error,
                    "this runsilo was built without its page: install npm and run make again");
    array_each(run, runs)
        buffer_printf(&snapshot.runs, "run=id:%d&", run->run_id);
    keep(&snapshot, "runs", "", true);
    keep(&snapshot, "queries", "details=1", false);

    size_t size = keep(&snapshot, "dashboards", "", false);
    snapshot.dashboards = xstrdup(buffer_text(&snapshot.json) + snapshot.json.length - size);

    bool ok = keep_queries(&snapshot, error) && interrupt_check(error);
    fprintf(out, HEAD "<style>%s</style>\n<body><script type=\"application/json\" id=\"snapshot\">",
            page_file("app.css"));
    /* In JSON a < can stand only inside text, where it has this other spelling. */
    Span rest = buffer_span(&snapshot.json);
    for (Span plain; span_split(&rest, '<', &plain);)
        fprintf(out, "%.*s\\u003c", SPAN_ARGS(plain));
    fprintf(out, "%.*s}</script>\n<script>%s</script>\n<script>%s</script>\n", SPAN_ARGS(rest),
            page_file("pdf.js"), page_file("app.js"));
    free(snapshot.dashboards);
    buffer_free(&snapshot.runs);
    buffer_free(&snapshot.json);
    return ok;
}
