#include "server/app.h"

#include "base/assets.h"
#include "db/wait.h"
#include "loader/outdated.h"
#include "report/dashboards.h"

#define CONTENT_POLICY                                                                     \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:;" \
    " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

/* The page shows them too, but whoever can mend the files may be looking here. */
static void say_dashboards_mistakes(const App *app, Db *db)
{
    Dashboards dashboards;
    Error error;

    if (dashboards_read(&dashboards, db, &app->query_folders, &error))
        dashboards_say_mistakes(&dashboards);
    dashboards_free(&dashboards);
}

bool app_start(App *app, Error *error)
{
    db_allow_threads();
    pool_start(&app->pool);
    cache_start(&app->cache);

    Db *db = pool_take(&app->pool, error);
    if (db == NULL)
        return false;
    rederive_outdated_runs(db);
    say_dashboards_mistakes(app, db);
    console_start(app, db);
    pool_give_back(&app->pool, db);
    return true;
}

void app_stop(App *app)
{
    pool_stop(&app->pool);
    cache_stop(&app->cache);
    free(app->console_url);
}

static void refuse(Response *response, int status, const char *message)
{
    Error error;

    error_set(&error, "%s", message);
    response_fail(response, status, &error, 0);
}

static void answer_with_file(const char *path, Response *response)
{
    Span name = span_of(*path ? path : "index.html");
    const char *text = page_file(name.data);

    if (text == NULL) {
        refuse(response, 404, *path ? "there is no such page" : PAGE_IS_MISSING);
        return;
    }
    response_start(response, 200,
                   span_ends_with(name, ".js")    ? "text/javascript"
                   : span_ends_with(name, ".css") ? "text/css"
                                                  : "text/html");
    buffer_add(&response->body, text);
}

static int status_of_failure(const Db *db, const Error *error)
{
    if (PQstatus(db) != CONNECTION_OK)
        return 503;
    if (error->is_usage || db_refused_value(error))
        return 400;
    return error->is_not_found ? 404 : 500;
}

/* A connection that has lain idle may have lost its server, so that failure gets a second try. */
static void answer_from_warehouse(App *app, Route *route, const Request *request,
                                  Response *response)
{
    Error error;
    int status = 503;

    for (int tries = 0; tries < 2 && status == 503; tries++) {
        Db *db = pool_take(&app->pool, &error);

        if (db == NULL)
            break;
        response_free(response);
        db_watch_client(db, request->client_fd);

        bool ok = route(app, db, request, response, &error);
        db_watch_client(db, -1);
        status = ok ? 200 : status_of_failure(db, &error);
        pool_give_back(&app->pool, db);
    }
    if (status != 200)
        response_fail(response, status, &error, 0);
}

static Route *route_of(Span path)
{
    static const struct {
        const char *path; /* one that ends with a slash is followed by a name */
        Route *route;
    } routes[] = {{"/api/runs", route_runs},       {"/api/schema", route_schema},
                  {"/api/queries", route_queries}, {"/api/dashboards", route_dashboards},
                  {"/api/query/", route_query},    {"/api/library/", route_library}};

    for (size_t i = 0; i < LENGTH(routes); i++) {
        bool takes_name = span_ends_with(span_of(routes[i].path), "/");

        if (takes_name ? span_starts_with(path, routes[i].path) : span_equals(path, routes[i].path))
            return routes[i].route;
    }
    return NULL;
}

static void answer(App *app, const Request *request, Response *response)
{
    Route *route = route_of(span_of(request->path));
    bool is_console = strcmp(request->path, "/api/sql") == 0;

    if (is_console ? strcmp(request->method, "POST") != 0
                   : strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0) {
        refuse(response, 405, "this path does not take that method");
        response_add_header(response, "Allow", is_console ? "POST" : "GET, HEAD");
    } else if (is_console) {
        console_answer(app, request, response);
    } else if (route != NULL) {
        answer_from_warehouse(app, route, request, response);
    } else {
        answer_with_file(request->path + (request->path[0] == '/'), response);
    }
}

void app_handle(App *app, Request *request, Response *response)
{
    Span path = span_of(request->path);
    Response access = {0};

    /* A proxy may take the base off the path, or leave it on. */
    if (span_skip(&path, app->base_path) && (span_is_empty(path) || path.data[0] == '/'))
        request->path = path.data;
    if (!access_check(app, request, &access)) {
        *response = access;
    } else {
        if (*request->path == '\0') {
            /* The page's own links are relative, so its address must end with a slash. */
            response_start(response, 302, "text/plain");
            response_add_header(response, "Location", "%s/", app->base_path);
        } else {
            answer(app, request, response);
        }
        for (size_t i = 0; i < access.headers.count; i += 2)
            response_add_header(response, access.headers.items[i], "%s",
                                access.headers.items[i + 1]);
        response_free(&access);
    }
    response_add_header(response, "Content-Security-Policy", CONTENT_POLICY);
    response_add_header(response, "X-Content-Type-Options", "nosniff");
    response_add_header(response, "Referrer-Policy", "no-referrer");
    response_add_header(response, "Cache-Control", "no-store");
    if (request->accept_encoding != NULL && strstr(request->accept_encoding, "gzip") != NULL)
        response_compress(response);
}
