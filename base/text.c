#include "base/text.h"

#include <ctype.h>
#include <utf8proc.h>

#include "base/block.h"

#define NOT_TEXT (-1)

/*
 * Takes one character off `rest`, and gives its bytes. This is the only place where bytes become
 * text. At a byte that is not UTF-8, or is NUL, it takes that byte and sets *code to NOT_TEXT.
 */
static Span take_character(Span *rest, int32_t *code)
{
    ssize_t length = utf8proc_iterate((const uint8_t *)rest->data, (ssize_t)rest->length, code);
    Span character = {rest->data, length > 0 ? (size_t)length : 1};

    if (length < 0 || *code == 0)
        *code = NOT_TEXT;
    *rest = span_from(*rest, character.length);
    return character;
}

/* How many bytes at the start are ASCII and not NUL, as those of nearly all text are. */
static size_t ascii_length(Span bytes)
{
    size_t at = 0;

    while (at + BLOCK_BYTES <= bytes.length &&
           block_first(block_at(bytes.data + at) <= 0) == BLOCK_BYTES)
        at += BLOCK_BYTES;
    while (at < bytes.length && (int8_t)bytes.data[at] > 0)
        at++;
    return at;
}

size_t text_clean_length(Span bytes)
{
    for (Span rest = span_from(bytes, ascii_length(bytes)); !span_is_empty(rest);) {
        int32_t code;
        Span character = take_character(&rest, &code);

        if (code == NOT_TEXT)
            return (size_t)(character.data - bytes.data);
    }
    return bytes.length;
}

bool text_is_clean(Span bytes)
{
    return text_clean_length(bytes) == bytes.length;
}

bool text_check(const char *path, Span bytes, Error *error)
{
    size_t clean = text_clean_length(bytes);
    int line = 1;

    if (clean == bytes.length)
        return true;
    for (size_t i = 0; i < clean; i++)
        line += bytes.data[i] == '\n';
    error_set(error, "%s:%d: byte 0x%02x is not UTF-8 text", path, line,
              (uint8_t)bytes.data[clean]);
    error_hint(error, ADVICE_ON_ENCODING, path);
    return false;
}

void text_add_clean(Buffer *out, Span bytes)
{
    for (size_t clean; (clean = text_clean_length(bytes)) < bytes.length;) {
        buffer_add_bytes(out, bytes.data, clean);
        buffer_printf(out, "\\x%02x", (uint8_t)bytes.data[clean]);
        bytes = span_from(bytes, clean + 1);
    }
    buffer_add_span(out, bytes);
}

void text_add_printable(Buffer *out, Span bytes)
{
    while (!span_is_empty(bytes)) {
        int32_t code;
        Span character = take_character(&bytes, &code);

        if (code == NOT_TEXT)
            text_add_clean(out, character);
        else if (code == '\n' || code == '\t')
            buffer_add(out, code == '\n' ? "\\n" : "\\t");
        else if (utf8proc_category(code) == UTF8PROC_CATEGORY_CC)
            buffer_printf(out, "\\x%02x", (unsigned)code);
        else
            buffer_add_span(out, character);
    }
}

static bool is_plain_in_json(char c)
{
    return (int8_t)c >= ' ' && c != '"' && c != '\\';
}

void text_add_json(Buffer *out, Span bytes)
{
    buffer_add_char(out, '"');
    for (;;) {
        size_t plain = 0;

        while (plain < bytes.length && is_plain_in_json(bytes.data[plain]))
            plain++;
        buffer_add_bytes(out, bytes.data, plain);
        bytes = span_from(bytes, plain);
        if (span_is_empty(bytes))
            break;

        int32_t code;
        Span character = take_character(&bytes, &code);
        if (code == NOT_TEXT)
            buffer_printf(out, "\\\\x%02x", (uint8_t)character.data[0]);
        else if (code == '"' || code == '\\')
            buffer_printf(out, "\\%c", (char)code);
        else if (code == '\n')
            buffer_add(out, "\\n");
        else if (code < ' ')
            buffer_printf(out, "\\u%04x", (unsigned)code);
        else
            buffer_add_span(out, character);
    }
    buffer_add_char(out, '"');
}

void text_add_percent_decoded(Buffer *out, Span bytes)
{
    for (size_t i = 0; i < bytes.length; i++) {
        const char *at = bytes.data + i;

        if (at[0] == '%' && i + 2 < bytes.length && isxdigit((uint8_t)at[1]) &&
            isxdigit((uint8_t)at[2])) {
            buffer_add_char(out, (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16));
            i += 2;
        } else {
            buffer_add_char(out, at[0]);
        }
    }
}

/* Takes one character off `rest`, and gives the columns that it fills. */
static size_t take_width(Span *rest)
{
    int32_t code;

    take_character(rest, &code);
    return code < 0x7F ? 1 : (size_t)utf8proc_charwidth(code);
}

size_t text_width(Span text)
{
    size_t width = 0;

    while (!span_is_empty(text))
        width += take_width(&text);
    return width;
}

Span text_fit(Span text, size_t width)
{
    Span rest = text;
    size_t kept = 0;

    for (size_t used = 0; !span_is_empty(rest); kept = text.length - rest.length) {
        used += take_width(&rest);
        if (used > width)
            break;
    }
    return (Span){text.data, kept};
}
