#include "server/http.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <zlib.h>

#include "base/text.h"
#include "report/listings.h"

static void add_decoded(Request *request, Span text)
{
    Buffer spaced = {0}, bytes = {0};

    for (size_t i = 0; i < text.length; i++)
        buffer_add_char(&spaced, text.data[i] == '+' ? ' ' : text.data[i]);
    text_add_percent_decoded(&bytes, buffer_span(&spaced));
    spaced.length = 0;
    text_add_clean(&spaced, buffer_span(&bytes));
    array_push(&request->arguments, arena_copy(&request->arena, buffer_span(&spaced)));
    buffer_free(&spaced);
    buffer_free(&bytes);
}

void request_add_arguments(Request *request, Span query_string)
{
    request->is_too_large |= query_string.length > LONGEST_QUERY_STRING;
    while (!span_is_empty(query_string) && !request->is_too_large) {
        Span value = span_until(query_string, "&"), key = span_until(value, "=");

        query_string = span_from(query_string, value.length);
        span_skip(&query_string, "&");
        add_decoded(request, key);
        add_decoded(request, span_from(value, key.length + (key.length < value.length)));
    }
}

Words request_values(const Request *request, const char *key)
{
    Words values = {0};

    for (size_t i = 0; i < request->arguments.count; i += 2) {
        if (strcmp(request->arguments.items[i], key) == 0)
            array_push(&values, request->arguments.items[i + 1]);
    }
    return values;
}

const char *request_value(const Request *request, const char *key)
{
    Words values = request_values(request, key);
    const char *last = values.count ? *array_last(&values) : NULL;

    free(values.items);
    return last;
}

void request_free(Request *request)
{
    free(request->arguments.items);
    arena_free(&request->arena);
}

void response_add_header(Response *response, const char *name, const char *format, ...)
{
    char value[1024];
    va_list args;

    va_start(args, format);
    vsnprintf(value, sizeof(value), format, args);
    va_end(args);
    value[strcspn(value, "\r\n")] = '\0';
    array_push(&response->headers, xstrdup(name));
    array_push(&response->headers, xstrdup(value));
}

void response_start(Response *response, int status, const char *type)
{
    response->status = status;
    response_add_header(response, "Content-Type", "%s; charset=utf-8", type);
}

void response_fail(Response *response, int status, const Error *error, int64_t position)
{
    response_free(response);
    response_start(response, status, JSON_TYPE);
    describe_error(error, position, &response->body);
}

void response_name_file(Response *response, const char *stem, const char *extension)
{
    char *name = xstrndup(stem, strnlen(stem, 200));

    for (char *c = name; *c != '\0'; c++)
        *c = isalnum((uint8_t)*c) || *c == '-' ? *c : '_';
    response_add_header(response, "Content-Disposition", "attachment; filename=\"%s.%s\"", name,
                        extension);
    free(name);
}

void response_compress(Response *response)
{
    const int gzip_framing = 16;
    Buffer *body = &response->body, out = {0};
    z_stream stream = {.next_in = (Bytef *)body->data, .avail_in = (uInt)body->length};

    if (body->length < 1024 || body->length > UINT32_MAX / 2 ||
        deflateInit2(&stream, 2, Z_DEFLATED, MAX_WBITS + gzip_framing, 8, Z_DEFAULT_STRATEGY) !=
            Z_OK)
        return;
    stream.avail_out = (uInt)deflateBound(&stream, body->length);
    buffer_grow(&out, stream.avail_out);
    stream.next_out = (Bytef *)out.data;
    if (deflate(&stream, Z_FINISH) == Z_STREAM_END) {
        Buffer plain = *body;

        out.length = stream.total_out;
        *body = out;
        out = plain;
        response_add_header(response, "Content-Encoding", "gzip");
    }
    deflateEnd(&stream);
    buffer_free(&out);
}

void response_free(Response *response)
{
    strings_free(&response->headers);
    buffer_free(&response->body);
    *response = (Response){0};
}
