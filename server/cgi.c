/* Plain CGI: the web server starts runsilo for each request. */
#include <stdio.h>

#include "server/adapters.h"

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static void print_response(Response *response)
{
    printf("Status: %d\r\n", response->status);
    for (size_t i = 0; i < response->headers.count; i += 2)
        printf("%s: %s\r\n", response->headers.items[i], response->headers.items[i + 1]);
    printf("Content-Length: %zu\r\n\r\n", response->body.length);
    if (strcmp(variable("REQUEST_METHOD"), "HEAD") != 0)
        fwrite(buffer_text(&response->body), 1, response->body.length, stdout);
    response_free(response);
}

void cgi_serve(App *app)
{
    Request request = {
        variable("REQUEST_METHOD"),     variable("PATH_INFO"),         getenv("HTTP_HOST"),
        getenv("HTTP_ORIGIN"),          getenv("HTTP_AUTHORIZATION"),  getenv("HTTP_COOKIE"),
        getenv("HTTP_ACCEPT_ENCODING"), getenv("HTTP_SEC_FETCH_SITE"), .client_fd = -1};
    size_t length = strtoull(variable("CONTENT_LENGTH"), NULL, 10);
    Response response = {0};
    Buffer body = {0};

    request.is_too_large = length > LARGEST_BODY;
    if (!request.is_too_large) {
        buffer_grow(&body, length);
        request.body = (Span){body.data, fread(body.data, 1, length, stdin)};
    }
    request_add_arguments(&request, span_of(variable("QUERY_STRING")));
    app_handle(app, &request, &response);
    print_response(&response);
    request_free(&request);
    buffer_free(&body);
}

void cgi_fail(const Error *error)
{
    Response response = {0};

    response_fail(&response, 503, error, 0);
    print_response(&response);
}
