/* HTTP through libmicrohttpd, with a thread for each connection so that none waits for another. */
#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "server/adapters.h"
#include "server/strangers.h"

static int try_port(const char *host, int port, Error *error)
{
    struct addrinfo wanted = {.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM}, *found;
    int status = getaddrinfo(host, INT_TEXT(port), &wanted, &found), yes = 1;

    if (status != 0) {
        error_set(error, "cannot listen on %s: %s", host, gai_strerror(status));
        errno = 0;
        return -1;
    }

    int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool ok = fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes)) == 0 &&
              bind(fd, found->ai_addr, found->ai_addrlen) == 0 && listen(fd, 128) == 0;
    int cause = errno;
    if (!ok) {
        error_set_errno(error, "cannot listen on %s, port %d", host, port);
        close(fd);
    }
    freeaddrinfo(found);
    errno = cause;
    return ok ? fd : -1;
}

int listen_on(const char *host, int *port, Error *error)
{
    int last = *port + PORTS_TRIED < UINT16_MAX ? *port + PORTS_TRIED : UINT16_MAX, fd;
    struct sockaddr_in6 address = {0};
    socklen_t length = sizeof(address);

    while ((fd = try_port(host, *port, error)) < 0 && errno == EADDRINUSE && *port < last)
        ++*port;
    /* The port lies in the same place in both families of address. */
    if (fd >= 0 && getsockname(fd, (struct sockaddr *)&address, &length) == 0)
        *port = ntohs(address.sin6_port);
    return fd;
}

typedef struct {
    App *app;
    Strangers strangers;
} Listener;

static int socket_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode what)
{
    Listener *listener = context;

    (void)state;
    if (what == MHD_CONNECTION_NOTIFY_STARTED)
        strangers_add(&listener->strangers, socket_of(connection));
    else
        strangers_remove(&listener->strangers, socket_of(connection));
}

typedef struct {
    Request request;
    Buffer body;
    bool has_begun;
} Exchange;

static void *begin_exchange(void *context, const char *uri, struct MHD_Connection *connection)
{
    Exchange *exchange = xcalloc(1, sizeof(*exchange));
    Span query_string = span_of(uri);

    (void)context, (void)connection;
    if (span_skip_past(&query_string, "?"))
        request_add_arguments(&exchange->request, query_string);
    return exchange;
}

static void end_exchange(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode why)
{
    Exchange *exchange = *state;

    (void)context, (void)connection, (void)why;
    if (exchange != NULL) {
        request_free(&exchange->request);
        buffer_free(&exchange->body);
    }
    free(exchange);
    *state = NULL;
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static void read_headers(Listener *listener, struct MHD_Connection *connection, Request *request)
{
    Response refusal = {0};

    request->host = header(connection, "Host");
    request->origin = header(connection, "Origin");
    request->authorization = header(connection, "Authorization");
    request->cookie = header(connection, "Cookie");
    request->accept_encoding = header(connection, "Accept-Encoding");
    request->fetch_site = header(connection, "Sec-Fetch-Site");
    request->client_fd = socket_of(connection);
    if (access_check(listener->app, request, &refusal))
        strangers_remove(&listener->strangers, request->client_fd);
    response_free(&refusal);
}

static enum MHD_Result respond(App *app, struct MHD_Connection *connection, Request *request)
{
    Response response = {0};

    app_handle(app, request, &response);

    size_t length = response.body.length;
    struct MHD_Response *reply =
        MHD_create_response_from_buffer(length, buffer_take(&response.body), MHD_RESPMEM_MUST_FREE);
    for (size_t i = 0; i < response.headers.count; i += 2)
        MHD_add_response_header(reply, response.headers.items[i], response.headers.items[i + 1]);

    enum MHD_Result result = MHD_queue_response(connection, (unsigned)response.status, reply);
    MHD_destroy_response(reply);
    response_free(&response);
    return result;
}

/* It is called for the headers, for each piece of the body, and then once more. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *piece, size_t *piece_size, void **state)
{
    Listener *listener = context;
    Exchange *exchange = *state;
    Request *request = &exchange->request;
    const char *announced = header(connection, "Content-Length");

    (void)version;
    request->method = method;
    request->path = path;
    if (!exchange->has_begun) {
        exchange->has_begun = true;
        read_headers(listener, connection, request);
        /* One that is only somewhat too large is read to its end, so that its sender hears why. */
        if (announced == NULL || strtoull(announced, NULL, 10) <= 256 * LARGEST_BODY)
            return MHD_YES;
        request->is_too_large = true;
    } else if (*piece_size > 0) {
        request->is_too_large |= exchange->body.length + *piece_size > LARGEST_BODY;
        if (!request->is_too_large)
            buffer_add_bytes(&exchange->body, piece, *piece_size);
        *piece_size = 0;
        return MHD_YES;
    }
    request->body = buffer_span(&exchange->body);
    return respond(listener->app, connection, request);
}

bool listen_serve(App *app, int socket, Error *error)
{
    /* A client or a database that has gone is no reason to stop. */
    signal(SIGPIPE, SIG_IGN);

    Listener listener = {.app = app, .strangers.lock = PTHREAD_MUTEX_INITIALIZER};
    struct MHD_Daemon *daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
        on_request, &listener, MHD_OPTION_NOTIFY_CONNECTION, on_connection, &listener,
        MHD_OPTION_LISTEN_SOCKET, socket, MHD_OPTION_URI_LOG_CALLBACK, begin_exchange, NULL,
        MHD_OPTION_NOTIFY_COMPLETED, end_exchange, NULL, MHD_OPTION_CONNECTION_LIMIT, 512U,
        MHD_OPTION_CONNECTION_TIMEOUT, 60U, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
        4 * LONGEST_QUERY_STRING, MHD_OPTION_END);

    if (daemon == NULL)
        return fail(error, "cannot start the server");
    while (!interrupted())
        clock_sleep(100 * MILLISECOND);
    MHD_stop_daemon(daemon);
    return true;
}
