#include "parsers/common/json_mender.h"

#include <ctype.h>

#define LONGEST_MENDED 65536

static bool is_control(char c)
{
    return (uint8_t)c < ' ';
}

/* Whether the bytes that follow a backslash make an escape of it. */
static bool is_escape(Span after)
{
    if (!span_skip(&after, "u"))
        return after.length > 0 && *after.data != '\0' && strchr("\"\\/bfnrt", *after.data) != NULL;
    for (size_t i = 0; i < 4; i++) {
        if (i == after.length || !isxdigit((uint8_t)after.data[i]))
            return false;
    }
    return true;
}

typedef struct {
    Span text;      /* between its quotes */
    bool has_ended; /* at a quote, or at the end of a line, which a string never crosses */
    bool has_control, has_bare_backslash;
} String;

static String scan_string(Span rest)
{
    String string = {{rest.data, 0}};
    size_t at = 0;

    for (; at < rest.length && rest.data[at] != '"' && rest.data[at] != '\n'; at++) {
        string.has_control |= is_control(rest.data[at]);
        if (rest.data[at] != '\\')
            continue;
        if (at + 1 == rest.length)
            break;
        if (is_escape(span_from(rest, at + 1)))
            at++;
        else
            string.has_bare_backslash = true;
    }
    string.text.length = at;
    string.has_ended = at < rest.length && rest.data[at] != '\\';
    return string;
}

/* Where one backslash is no escape, none is: "pkg\core\test.py" has no tab in it. */
static void add_mended(Buffer *out, String string)
{
    for (size_t at = 0; at < string.text.length; at++) {
        char c = string.text.data[at];

        if (is_control(c))
            buffer_printf(out, "\\u%04x", c);
        else if (c == '\\' && string.has_bare_backslash &&
                 !span_starts_with(span_from(string.text, at + 1), "\""))
            buffer_add(out, "\\\\");
        else
            buffer_add_char(out, c);
    }
}

/* The length of the whole lines at the start of a text, if nothing in it could need mending. */
static size_t length_of_plain_lines(Span text)
{
    uint8_t is_doubtful = 0;

    for (size_t at = 0; at < text.length; at++)
        is_doubtful |=
            (text.data[at] == '\\') | (is_control(text.data[at]) & (text.data[at] != '\n'));

    const char *last =
        is_doubtful || text.length == 0 ? NULL : memrchr(text.data, '\n', text.length);
    return last ? (size_t)(last - text.data) + 1 : 0;
}

Span json_mend(JsonMender *mender, Span *rest)
{
    Buffer *out = &mender->mended;
    const char *copied_to = rest->data; /* what lies before it is in `out` */
    Span between = {0};

    out->length = 0;
    if (!mender->is_in_long_string)
        *rest = span_from(*rest, length_of_plain_lines(*rest));
    while (rest->length > 0) {
        Span inside = *rest;

        if (!mender->is_in_long_string && !span_split(&inside, '"', &between)) {
            *rest = span_from(*rest, rest->length);
            break;
        }

        String string = scan_string(inside);
        if (!string.has_ended) {
            mender->is_in_long_string |= string.text.length > LONGEST_MENDED;
            *rest = mender->is_in_long_string ? span_from(inside, string.text.length)
                                              : span_from(*rest, between.length);
            break;
        }
        if ((string.has_control || string.has_bare_backslash) && !mender->is_in_long_string &&
            inside.data[string.text.length] == '"') {
            buffer_add_bytes(out, copied_to, (size_t)(inside.data - copied_to));
            add_mended(out, string);
            copied_to = inside.data + string.text.length;
        }
        mender->is_in_long_string = false;
        *rest = span_from(inside, string.text.length + 1);
    }

    Span as_it_was = {copied_to, (size_t)(rest->data - copied_to)};
    if (out->length == 0)
        return as_it_was;
    buffer_add_span(out, as_it_was);
    return buffer_span(out);
}
