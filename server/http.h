/* server/http.h: a request and its response, whichever adapter carries them. */
#ifndef SERVER_HTTP_H
#define SERVER_HTTP_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"
#include "report/query.h"

#define LARGEST_BODY ((size_t)256 << 10)
#define LONGEST_QUERY_STRING ((size_t)64 << 10)

/* Set the first fields and zero the rest. A header that is absent is null. */
typedef struct {
    const char *method, *path;
    const char *host, *origin, *authorization, *cookie, *accept_encoding, *fetch_site;
    Span body;
    bool is_too_large;
    int client_fd; /* watched, so that a query ends when nobody waits for it; -1 for none */

    Words arguments; /* keys and values in turn */
    Arena arena;
} Request;

/* Adds the arguments of a query string. */
void request_add_arguments(Request *request, Span query_string);

/* The last value of an argument, or null. */
const char *request_value(const Request *request, const char *key);

/* All its values. The caller frees .items. */
Words request_values(const Request *request, const char *key);

void request_free(Request *request);

/* Zeroed is empty. */
typedef struct {
    int status;
    Strings headers; /* names and values in turn */
    Buffer body;
} Response;

void response_add_header(Response *response, const char *name, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Sets the status and the content's type. */
void response_start(Response *response, int status, const char *type);

#define JSON_TYPE "application/json"

/* Makes it {"error", "detail", "hint", "position"}. A position of 0 is left out. */
void response_fail(Response *response, int status, const Error *error, int64_t position);

/* Names the file that a browser saves it as. */
void response_name_file(Response *response, const char *stem, const char *extension);

void response_compress(Response *response);
void response_free(Response *response);

#endif
