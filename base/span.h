/* base/span.h: a view of bytes that someone else owns, and the scanning that parsers share. */
#ifndef BASE_SPAN_H
#define BASE_SPAN_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *data;
    size_t length;
} Span;

/* Initialises one from a literal. */
#define SPAN(text)             \
    {                          \
        text, sizeof(text) - 1 \
    }

/* The two arguments of a "%.*s". */
#define SPAN_ARGS(span) (int)(span).length, ((span).length ? (span).data : "")

/* The small functions are inline so that the length of a literal is known at compile time. */

static inline Span span_of(const char *text)
{
    return (Span){text, text ? strlen(text) : 0};
}

static inline bool span_is_empty(Span span)
{
    return span.length == 0;
}

static inline bool span_same(Span a, Span b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool span_equals(Span span, const char *text)
{
    return span_same(span, span_of(text));
}

static inline bool span_starts_with(Span span, const char *prefix)
{
    size_t length = strlen(prefix);
    return span.length >= length && span_equals((Span){span.data, length}, prefix);
}

static inline bool span_ends_with(Span span, const char *suffix)
{
    size_t length = strlen(suffix);
    return span.length > 0 && span.length >= length &&
           span_equals((Span){span.data + span.length - length, length}, suffix);
}

/* All but the first `count` bytes, of which there must be as many. */
static inline Span span_from(Span span, size_t count)
{
    return count == 0 ? span : (Span){span.data + count, span.length - count};
}

/* Removes `prefix` and returns true, if the span starts with it. */
static inline bool span_skip(Span *span, const char *prefix)
{
    if (!span_starts_with(*span, prefix))
        return false;
    *span = span_from(*span, strlen(prefix));
    return true;
}

/* Removes `suffix` and returns true, if the span ends with it. */
static inline bool span_drop(Span *span, const char *suffix)
{
    if (!span_ends_with(*span, suffix))
        return false;
    span->length -= strlen(suffix);
    return true;
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

bool span_contains(Span span, const char *text);

/* Ignoring the case of ASCII letters. */
bool span_equals_nocase(Span span, const char *text);

/* Takes all up to the end of the first `text` off `rest`. False, and nothing taken, if none. */
bool span_skip_past(Span *rest, const char *text);

/* The same, and gives what precedes that text. */
bool span_split_at(Span *rest, const char *text, Span *before);

/* What follows the last `text`, or all of it. */
Span span_after_last(Span span, const char *text);

/* What precedes the first of `characters`, or all of it. */
Span span_until(Span span, const char *characters);

/* Without the double quotes around it, if it has them. */
Span span_unquoted(Span span);

/* Without the spaces and tabs at both ends, or only at the last. */
Span span_trim(Span span);
Span span_trim_end(Span span);

/* Takes the first word off `rest`, or the last. Empty when there is none. */
Span span_next_word(Span *rest);
Span span_last_word(Span *rest);

/* Takes what precedes `separator` off `rest`, and the separator. False if there is none. */
static inline bool span_split(Span *rest, char separator, Span *before)
{
    const char *at = rest->length ? memchr(rest->data, separator, rest->length) : NULL;

    if (at == NULL)
        return false;
    *before = (Span){rest->data, (size_t)(at - rest->data)};
    *rest = span_from(*rest, before->length + 1);
    return true;
}

/* Takes the next line off `rest`, without its LF or CRLF. False when nothing is left. */
bool span_next_line(Span *rest, Span *line);

/* These return false unless the whole span is a number that fits. They ignore the locale. */
bool span_to_int(Span span, int64_t *value);
bool span_to_double(Span span, double *value);

/* A decimal, with or without an exponent, times 10^scale and rounded: "1.5", 9 is 1500000000. */
bool span_to_scaled(Span span, int scale, int64_t *value);

#endif
