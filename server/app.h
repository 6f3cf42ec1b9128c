/* server/app.h: the dashboard as one function from a request to its response. */
#ifndef SERVER_APP_H
#define SERVER_APP_H

#include "report/cache.h"
#include "server/http.h"
#include "server/pool.h"

/* Set the first fields and zero the rest. After app_start(), any thread may use it. */
typedef struct {
    const char *token;
    Words hosts;           /* that it may be reached by, besides this machine's loopback */
    const char *base_path; /* such as "/runsilo", or "" */
    Words query_folders;
    const char *run_folder;     /* if set, the list has only the runs that were loaded from it */
    const char *console_target; /* a login that can only read, or null to make or do without one */
    int64_t console_deadline_ns;
    Pool pool; /* set its target */

    Cache cache;
    char *console_url;    /* null if the console is off */
    Error console_reason; /* and then why */
} App;

/* Connects once, so that a wrong database is told of at once. */
bool app_start(App *app, Error *error);
void app_stop(App *app);

/* Checks who asks, and answers. */
void app_handle(App *app, Request *request, Response *response);

/* ---- For app.c ---- */

/* False, with the refusal as the response, unless the request may be answered. */
bool access_check(const App *app, const Request *request, Response *response);

/* A route that reads the warehouse. If it fails, its error becomes the response. */
typedef bool Route(App *app, Db *db, const Request *request, Response *response, Error *error);

Route route_runs, route_schema, route_queries, route_dashboards, route_query, route_library;

void console_start(App *app, Db *db);
void console_answer(App *app, const Request *request, Response *response);

#endif
