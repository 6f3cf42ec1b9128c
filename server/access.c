/* Who may ask. A login node has many users, and a browser visits other sites too. */
#include <inttypes.h>

#include "base/dict.h"
#include "server/app.h"

#define ASK_FOR_TOKEN                                                                             \
    "<!doctype html><meta charset=utf-8><meta name=color-scheme content='light dark'>"            \
    "<title>runsilo</title><h1>runsilo</h1>%s<form><label>Paste the token from the address that " \
    "<code>runsilo serve</code> printed: <input name=token autofocus></label> "                   \
    "<button>Open</button></form>"

#define WRONG_TOKEN                                                                               \
    "<p role=alert>That token is not this server's. The server may have been started again with " \
    "another, or a part of the address may have been lost in copying.</p>"

/* "name:port" or "[address]:port", less the port. */
static Span host_name(Span host)
{
    return span_skip(&host, "[") ? span_until(host, "]") : span_until(host, ":/");
}

/* On any port, since an ssh tunnel may choose another. */
static bool is_allowed_host(const App *app, Span host)
{
    Span name = host_name(host);

    if (span_contains(host, "@"))
        return false;
    array_each(allowed, &app->hosts) {
        if (span_equals_nocase(name, *allowed))
            return true;
    }
    return span_equals_nocase(name, "localhost") || span_equals(name, "127.0.0.1") ||
           span_equals(name, "::1");
}

static bool is_allowed_origin(const App *app, const char *origin)
{
    Span rest = span_of(origin);

    return (span_skip(&rest, "http://") || span_skip(&rest, "https://")) &&
           is_allowed_host(app, rest);
}

/* In a time that does not depend on where they differ. */
static bool is_token(const App *app, Span given)
{
    size_t length = strlen(app->token), difference = given.length ^ length;

    for (size_t i = 0; i < given.length; i++)
        difference |= (uint8_t)(given.data[i] ^ app->token[i % length]);
    return difference == 0;
}

/* Cookies know no ports, so the name tells one server's from another's. */
static char *cookie_name(const Request *request)
{
    return xasprintf("runsilo-%08" PRIx32 "=", (uint32_t)hash_bytes(span_of(request->host)));
}

static bool has_cookie(const App *app, const Request *request)
{
    Span rest = span_of(request->cookie ? request->cookie : "");
    const char *site = request->fetch_site;
    char *name = cookie_name(request);
    bool is_found = false;

    while (!is_found && span_skip_past(&rest, name))
        is_found = is_token(app, span_until(rest, "; "));
    free(name);
    /* A link from elsewhere may open the page, but only the page itself may ask for data. */
    return is_found && (!span_starts_with(span_of(request->path), "/api/") || site == NULL ||
                        strcmp(site, "same-origin") == 0 || strcmp(site, "none") == 0);
}

static bool check_token(const App *app, const Request *request, Response *response)
{
    const char *in_address = request_value(request, "token");
    Span bearer = span_of(request->authorization ? request->authorization : "");

    if (in_address != NULL && is_token(app, span_of(in_address))) {
        char *name = cookie_name(request);

        response_add_header(response, "Set-Cookie", "%s%s; Path=%s/; HttpOnly; SameSite=Lax", name,
                            app->token, app->base_path);
        free(name);
        return true;
    }
    return (span_equals_nocase(span_next_word(&bearer), "Bearer") &&
            is_token(app, span_trim(bearer))) ||
           has_cookie(app, request);
}

bool access_check(const App *app, const Request *request, Response *response)
{
    Error error;
    int status = 403;

    if (request->host == NULL || !is_allowed_host(app, span_of(request->host))) {
        error_set(&error, "this server does not answer to that host name");
        error_hint(&error, "behind a proxy, give runsilo serve --allow-host NAME");
    } else if (request->origin != NULL && !is_allowed_origin(app, request->origin)) {
        error_set(&error, "this server does not answer pages of another site");
    } else if (request->is_too_large) {
        error_set(&error, "the request passes the limit of %zu KiB of body or %zu KiB of address",
                  LARGEST_BODY >> 10, LONGEST_QUERY_STRING >> 10);
        status = 413;
    } else if (check_token(app, request, response)) {
        return true;
    } else if (strlen(request->path) <= 1) {
        response_start(response, 401, "text/html");
        buffer_printf(&response->body, ASK_FOR_TOKEN,
                      request_value(request, "token") ? WRONG_TOKEN : "");
        return false;
    } else {
        error_set(&error, "the token is missing or wrong");
        error_hint(&error, "open the address that runsilo serve printed, or send the token as "
                           "Authorization: Bearer TOKEN");
        status = 401;
    }
    response_fail(response, status, &error, 0);
    return false;
}
