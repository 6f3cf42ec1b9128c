#include "base/span.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

bool span_contains(Span span, const char *text)
{
    return span.length > 0 && memmem(span.data, span.length, text, strlen(text)) != NULL;
}

bool span_equals_nocase(Span span, const char *text)
{
    return span.length == strlen(text) &&
           (span.length == 0 || strncasecmp(span.data, text, span.length) == 0);
}

bool span_skip_past(Span *rest, const char *text)
{
    const char *at = rest->length ? memmem(rest->data, rest->length, text, strlen(text)) : NULL;

    if (at != NULL)
        *rest = span_from(*rest, (size_t)(at - rest->data) + strlen(text));
    return at != NULL;
}

bool span_split_at(Span *rest, const char *text, Span *before)
{
    Span all = *rest;

    if (!span_skip_past(rest, text))
        return false;
    *before = (Span){all.data, all.length - rest->length - strlen(text)};
    return true;
}

Span span_after_last(Span span, const char *text)
{
    while (span_skip_past(&span, text))
        continue;
    return span;
}

Span span_until(Span span, const char *characters)
{
    for (; *characters != '\0'; characters++) {
        const char *at = span.length ? memchr(span.data, *characters, span.length) : NULL;

        if (at != NULL)
            span.length = (size_t)(at - span.data);
    }
    return span;
}

Span span_unquoted(Span span)
{
    Span inner = span;
    return span_skip(&inner, "\"") && span_drop(&inner, "\"") ? inner : span;
}

static Span trim_start(Span span)
{
    while (span.length > 0 && is_blank(span.data[0]))
        span = span_from(span, 1);
    return span;
}

Span span_trim_end(Span span)
{
    while (span.length > 0 && is_blank(span.data[span.length - 1]))
        span.length--;
    return span;
}

Span span_trim(Span span)
{
    return span_trim_end(trim_start(span));
}

Span span_next_word(Span *rest)
{
    Span text = trim_start(*rest);
    size_t length = 0;

    while (length < text.length && !is_blank(text.data[length]))
        length++;
    *rest = span_from(text, length);
    return (Span){text.data, length};
}

/* The index after the last `c`, or 0. */
static size_t after_last(Span text, char c)
{
    const char *at = text.length ? memrchr(text.data, c, text.length) : NULL;
    return at ? (size_t)(at - text.data) + 1 : 0;
}

Span span_last_word(Span *rest)
{
    Span text = span_trim(*rest);
    size_t start = after_last(text, ' ');

    start += after_last(span_from(text, start), '\t');
    *rest = (Span){text.data, start};
    return span_from(text, start);
}

bool span_next_line(Span *rest, Span *line)
{
    if (span_is_empty(*rest))
        return false;
    if (!span_split(rest, '\n', line)) {
        *line = *rest;
        *rest = span_from(*rest, rest->length);
    }
    span_drop(line, "\r");
    return true;
}

static bool append_digit(int64_t *value, int digit)
{
    return !__builtin_mul_overflow(*value, 10, value) &&
           !__builtin_add_overflow(*value, digit, value);
}

bool span_to_int(Span span, int64_t *value)
{
    bool negative = span_skip(&span, "-");
    int64_t total = 0;

    for (size_t i = 0; i < span.length; i++) {
        if (!is_digit(span.data[i]))
            return false;
        /* Eighteen digits cannot overflow. */
        if (i < 18)
            total = total * 10 + (span.data[i] - '0');
        else if (!append_digit(&total, span.data[i] - '0'))
            return false;
    }
    *value = negative ? -total : total;
    return span.length > 0;
}

/* A decimal number taken apart. */
typedef struct {
    bool negative;
    Span whole;
    Span fraction;
    int64_t exponent;
} Decimal;

static Span take_digits(Span *rest)
{
    Span digits = {rest->data, 0};

    while (digits.length < rest->length && is_digit(rest->data[digits.length]))
        digits.length++;
    *rest = span_from(*rest, digits.length);
    return digits;
}

static bool scan_decimal(Span span, Decimal *decimal)
{
    *decimal = (Decimal){.negative = span_skip(&span, "-")};
    decimal->whole = take_digits(&span);
    if (span_skip(&span, "."))
        decimal->fraction = take_digits(&span);
    if (decimal->whole.length + decimal->fraction.length == 0)
        return false;
    if (span_is_empty(span))
        return true;
    if (!span_skip(&span, "e") && !span_skip(&span, "E"))
        return false;
    span_skip(&span, "+");
    return span_to_int(span, &decimal->exponent) && llabs(decimal->exponent) < 1000;
}

bool span_to_double(Span span, double *value)
{
    Decimal decimal;
    int64_t whole;
    char text[128];

    if (span_to_int(span, &whole)) {
        *value = (double)whole;
        return true;
    }
    if (span.length >= sizeof(text) || !scan_decimal(span, &decimal))
        return false;
    /* The program never sets LC_NUMERIC, so strtod expects a point. */
    memcpy(text, span.data, span.length);
    text[span.length] = '\0';
    *value = strtod(text, NULL);
    return isfinite(*value);
}

static int digit_at(const Decimal *decimal, size_t index)
{
    if (index < decimal->whole.length)
        return decimal->whole.data[index] - '0';
    index -= decimal->whole.length;
    return index < decimal->fraction.length ? decimal->fraction.data[index] - '0' : 0;
}

bool span_to_scaled(Span span, int scale, int64_t *value)
{
    Decimal decimal;
    int64_t total = 0;

    if (!scan_decimal(span, &decimal))
        return false;

    int64_t kept = (int64_t)decimal.whole.length + decimal.exponent + scale;
    for (int64_t i = 0; i < kept; i++) {
        if (!append_digit(&total, digit_at(&decimal, (size_t)i)))
            return false;
    }
    if (kept >= 0 && digit_at(&decimal, (size_t)kept) >= 5 &&
        __builtin_add_overflow(total, 1, &total))
        return false;
    *value = decimal.negative ? -total : total;
    return true;
}
