#include "cli/commands/serve.h"

#include <ifaddrs.h>
#include <netdb.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/assets.h"
#include "base/clock.h"
#include "base/message.h"
#include "db/warehouse.h"
#include "server/adapters.h"

#define TOKEN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~"

typedef struct {
    App app;
    Arena arena;
    Words addresses; /* at which it can be reached */
    char own_name[256];
} Serving;

static const char *setting(const Args *args, const char *option, const char *variable)
{
    const char *value = args_flag(args, option) ? args_value(args, option) : getenv(variable);
    return value != NULL && *value != '\0' ? value : NULL;
}

static bool read_token(Serving *serving, const Args *args, Error *error)
{
    const char *given = setting(args, "token", "RUNSILO_TOKEN");
    uint8_t bytes[24];
    Buffer text = {0};

    serving->app.token = given;
    if (given != NULL)
        return (given[strspn(given, TOKEN_CHARACTERS)] == '\0' && strlen(given) <= 512) ||
               fail_usage(error, "a token has up to 512 letters, digits and -._~");
    if (getrandom(bytes, sizeof(bytes), 0) != sizeof(bytes))
        return fail_errno(error, "cannot make a token");
    for (size_t i = 0; i < sizeof(bytes); i++)
        buffer_printf(&text, "%02x", bytes[i]);
    serving->app.token = arena_copy(&serving->arena, buffer_span(&text));
    buffer_free(&text);
    return true;
}

static void allow_host(Serving *serving, Span host)
{
    host = span_skip(&host, "[") ? span_until(host, "]") : span_until(host, ":/");
    array_push(&serving->app.hosts, arena_copy(&serving->arena, host));
}

static bool read_base(Serving *serving, const char *url, Error *error)
{
    Span path = span_of(url ? url : "");

    if (span_skip_past(&path, "://")) {
        allow_host(serving, path);
        path = span_from(path, span_until(path, "/").length);
    }
    span_drop(&path, "/");
    serving->app.base_path = arena_copy(&serving->arena, path);
    return span_is_empty(path) ||
           (path.data[0] == '/' && span_until(path, "; ?#").length == path.length) ||
           fail_usage(error, "--base-url is a path such as /runsilo, or a whole URL");
}

static bool read_settings(Serving *serving, const Args *args, Error *error)
{
    App *app = &serving->app;
    const char *timeout = setting(args, "console-timeout", "RUNSILO_CONSOLE_TIMEOUT");
    const char *listed = getenv("RUNSILO_ALLOW_HOST");
    Words hosts = args_values(args, "allow-host");

    array_each(host, &hosts)
        allow_host(serving, span_of(*host));
    free(hosts.items);
    for (Span rest = span_of(listed ? listed : ""), host;
         !span_is_empty(host = span_next_word(&rest));)
        allow_host(serving, host);
    app->pool.target = warehouse_target(args_value(args, "db"));
    app->query_folders = args_values(args, "queries");
    app->console_target = setting(args, "console-db", "RUNSILO_CONSOLE_DB");
    if (!span_to_scaled(span_of(timeout ? timeout : "10"), 9, &app->console_deadline_ns) ||
        app->console_deadline_ns <= 0 || app->console_deadline_ns > 24 * HOUR)
        return fail_usage(error, "--console-timeout is a number of seconds, up to a day");
    return read_token(serving, args, error);
}

static void serving_free(Serving *serving)
{
    free(serving->app.hosts.items);
    free(serving->app.query_folders.items);
    free(serving->addresses.items);
    arena_free(&serving->arena);
}

static void add_address(Serving *serving, const char *host)
{
    const char *kept = arena_copy(&serving->arena, span_of(host));

    array_push(&serving->addresses, kept);
    array_push(&serving->app.hosts, kept);
}

static void find_addresses(Serving *serving, const char *host)
{
    struct ifaddrs *interfaces = NULL;
    char number[NI_MAXHOST];

    gethostname(serving->own_name, sizeof(serving->own_name) - 1);
    if (strcmp(host, "0.0.0.0") != 0 && strcmp(host, "::") != 0) {
        add_address(serving, host);
        return;
    }
    getifaddrs(&interfaces);
    for (const struct ifaddrs *at = interfaces; at != NULL; at = at->ifa_next) {
        if (at->ifa_addr != NULL && at->ifa_addr->sa_family == AF_INET &&
            getnameinfo(at->ifa_addr, sizeof(struct sockaddr_in), number, sizeof(number), NULL, 0,
                        NI_NUMERICHOST) == 0)
            add_address(serving, number);
    }
    freeifaddrs(interfaces);
    add_address(serving, serving->own_name);
}

static void print_addresses(const Serving *serving, const char *base_url, int port)
{
    const App *app = &serving->app;
    const struct passwd *user = getpwuid(geteuid());
    const char *first = serving->addresses.items[0];

    array_each(host, &serving->addresses)
        printf(strchr(*host, ':') ? "http://[%s]:%d%s/?token=%s\n" : "http://%s:%d%s/?token=%s\n",
               *host, port, app->base_path, app->token);
    if (base_url != NULL && strstr(base_url, "://") != NULL)
        printf("%s%s?token=%s\n", base_url, span_ends_with(span_of(base_url), "/") ? "" : "/",
               app->token);
    printf("From another machine, first: ssh -L %d:%s:%d %s%s%s\n", port,
           strchr(first, ':') ? "localhost" : first, port, user ? user->pw_name : "",
           user ? "@" : "", serving->own_name);
    fflush(stdout);
    if (page_file("index.html") == NULL)
        say("warning: only /api/ is served, since npm was missing when runsilo was built");
    if (app->console_url == NULL)
        say("%s; %s", app->console_reason.message, app->console_reason.hint);
    say("serving until Ctrl-C");
}

bool serve(const Args *args, const char *default_host, const char *run_folder, Error *error)
{
    const char *host = args_flag(args, "host") ? args_value(args, "host") : default_host;
    const char *base_url = args_value(args, "base-url"), *asked = args_value(args, "port");
    Serving serving = {.app.run_folder = run_folder};
    int64_t number = 9122;

    bool ok = (asked == NULL ||
               (span_to_int(span_of(asked), &number) && number >= 0 && number <= UINT16_MAX) ||
               fail_usage(error, "--port is a number up to 65535")) &&
              read_settings(&serving, args, error) && read_base(&serving, base_url, error);
    if (ok) {
        int port = (int)number;
        int socket = app_start(&serving.app, error) ? listen_on(host, &port, error) : -1;

        if (socket >= 0 && number != 0 && port != number)
            say("port %d is taken, so this is on %d", (int)number, port);
        if (socket >= 0) {
            find_addresses(&serving, host);
            print_addresses(&serving, base_url, port);
        }
        ok = socket >= 0 && listen_serve(&serving.app, socket, error);
        app_stop(&serving.app);
    }
    serving_free(&serving);
    return ok;
}

bool is_cgi(void)
{
    return getenv("GATEWAY_INTERFACE") != NULL && getenv("REQUEST_METHOD") != NULL;
}

void serve_cgi(void)
{
    Serving serving = {0};
    Args none = {0};
    Error error, told;

    error_set(&told, "runsilo cannot start; the web server's log says why");

    bool ok = (setting(&none, "token", "RUNSILO_TOKEN") != NULL ||
               fail(&error, "under CGI, the web server must set RUNSILO_TOKEN")) &&
              read_settings(&serving, &none, &error) &&
              read_base(&serving, getenv("SCRIPT_NAME"), &error) && app_start(&serving.app, &error);
    if (ok) {
        cgi_serve(&serving.app);
        app_stop(&serving.app);
    } else {
        say_error(&error);
        cgi_fail(&told);
    }
    serving_free(&serving);
}

static bool run(const Args *args, Error *error)
{
    return serve(args, "127.0.0.1", NULL, error);
}

const Command serve_command = {
    .name = "serve",
    .summary = "show dashboards and a SQL console in the browser",
    .operands = "",
    .description = "Serves the page, and prints its address with the token that it asks for. On a "
                   "remote machine, the ssh line that it prints brings it to your own.",
    .options = (const Option[]){{"host", 0, "HOST", "listen on this address (default: 127.0.0.1)"},
                                OPTIONS_OF_SERVING,
                                {0}},
    .examples = "  runsilo serve\n"
                "  runsilo serve --queries mine --base-url https://lab.example.org/runsilo\n",
    .run = run,
};
