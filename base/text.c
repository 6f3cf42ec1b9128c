#include "base/text.h"

#include <ctype.h>
#include <locale.h>
#include <wchar.h>

#include "base/block.h"

#define REPLACEMENT_CHARACTER 0xFFFD

/* The length of the valid UTF-8 sequence that starts `bytes`, or 0. */
static size_t decode(Span bytes, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 1, 0x80, 0x800, 0x10000};
    uint8_t lead = (uint8_t)bytes.data[0];
    size_t length = lead < 0x80 ? 1 : lead < 0xC0 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;

    if (length == 0 || length > bytes.length || lead > 0xF4)
        return 0;
    *code = length == 1 ? lead : lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if (((uint8_t)bytes.data[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | ((uint8_t)bytes.data[i] & 0x3F);
    }
    bool is_surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < smallest[length] || *code > 0x10FFFF || is_surrogate ? 0 : length;
}

/* Takes one character off `rest`, repaired as text_add_clean describes. */
static uint32_t next_character(Span *rest)
{
    uint32_t code = 0;
    size_t length = decode(*rest, &code);

    if (length == 0) {
        code = rest->data[0] ? (uint8_t)rest->data[0] : REPLACEMENT_CHARACTER;
        length = 1;
    }
    *rest = span_from(*rest, length);
    return code;
}

static void add_character(Buffer *out, uint32_t code)
{
    static const uint8_t lead_marks[] = {0x00, 0xC0, 0xE0, 0xF0};
    int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

    buffer_add_char(out, (char)(lead_marks[trailing] | code >> (6 * trailing)));
    while (trailing-- > 0)
        buffer_add_char(out, (char)(0x80 | ((code >> (6 * trailing)) & 0x3F)));
}

/* Whether it is a block or longer, and all ASCII with no NUL, as nearly all text is. */
static bool is_plain(Span bytes)
{
    if (bytes.length < BLOCK_BYTES)
        return false;

    Block odd = block_at(bytes.data + bytes.length - BLOCK_BYTES) <= 0;
    for (size_t at = 0; at + BLOCK_BYTES < bytes.length; at += BLOCK_BYTES)
        odd |= block_at(bytes.data + at) <= 0;
    return block_first(odd) == BLOCK_BYTES;
}

bool text_is_clean(Span bytes)
{
    if (is_plain(bytes))
        return true;
    for (size_t at = 0, length; at < bytes.length; at += length) {
        uint32_t code;
        length = (int8_t)bytes.data[at] > 0 ? 1 : decode(span_from(bytes, at), &code);
        if (length == 0)
            return false;
    }
    return true;
}

void text_add_clean(Buffer *out, Span bytes)
{
    while (!span_is_empty(bytes))
        add_character(out, next_character(&bytes));
}

void text_add_printable(Buffer *out, Span bytes)
{
    while (!span_is_empty(bytes)) {
        uint32_t code = next_character(&bytes);

        if (code == '\n' || code == '\t')
            buffer_add(out, code == '\n' ? "\\n" : "\\t");
        else if (code < 0x20 || (code >= 0x7F && code < 0xA0))
            buffer_printf(out, "\\x%02x", code);
        else
            add_character(out, code);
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

        uint32_t code = next_character(&bytes);
        if (code == '"' || code == '\\')
            buffer_printf(out, "\\%c", (char)code);
        else if (code == '\n')
            buffer_add(out, "\\n");
        else if (code < 0x20)
            buffer_printf(out, "\\u%04x", code);
        else
            add_character(out, code);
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

/* Output is UTF-8 whatever the user's locale, so widths are looked up in a UTF-8 one. */
static size_t character_width(uint32_t code)
{
    static locale_t utf8;

    if (code < 0x300)
        return 1;
    if (utf8 == NULL)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    if (utf8 == NULL)
        return 1;

    locale_t before = uselocale(utf8);
    int width = wcwidth((wchar_t)code);
    uselocale(before);
    return width < 0 ? 1 : (size_t)width;
}

size_t text_width(Span text)
{
    size_t width = 0;

    while (!span_is_empty(text))
        width += character_width(next_character(&text));
    return width;
}

Span text_fit(Span text, size_t width)
{
    Span rest = text;
    size_t kept = 0;

    for (size_t used = 0; !span_is_empty(rest); kept = text.length - rest.length) {
        used += character_width(next_character(&rest));
        if (used > width)
            break;
    }
    return (Span){text.data, kept};
}
