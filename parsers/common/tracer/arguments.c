/* A list is its length in bytes, and then for each value its type and key, and its text. */
#include "parsers/common/tracer/arguments.h"

#include "base/text.h"

#define AS_NUMBER "#"
#define AS_TEXT "'"

/* A whole number with more digits than this, such as an address, would lose some as a double. */
#define MOST_EXACT_DIGITS 15

void arguments_add(Arguments *arguments, Span key, Span text, bool is_number)
{
    bool is_long_integer =
        text.length > MOST_EXACT_DIGITS && span_until(text, ".eE").length == text.length;

    /* Clean text has no NUL, which can therefore end it. */
    buffer_add(&arguments->pending, is_number && !is_long_integer ? AS_NUMBER : AS_TEXT);
    text_add_clean(&arguments->pending, key);
    buffer_add_char(&arguments->pending, '\0');
    text_add_clean(&arguments->pending, text);
    buffer_add_char(&arguments->pending, '\0');
}

int64_t arguments_close(Arguments *arguments)
{
    Buffer *pending = &arguments->pending;
    int64_t handle = (int64_t)arguments->words.count + 1;

    if (pending->length == 0)
        return 0;
    spilling_push(&arguments->words, pending->length);
    for (size_t at = 0; at < pending->length; at += sizeof(uint64_t)) {
        size_t left = pending->length - at;
        uint64_t word = 0;

        memcpy(&word, pending->data + at, left < sizeof(word) ? left : sizeof(word));
        spilling_push(&arguments->words, word);
    }
    pending->length = 0;
    return handle;
}

void arguments_give(Arguments *arguments, int64_t handle, Sink *sink)
{
    if (handle == 0)
        return;

    const uint64_t *length = spilling_at(&arguments->words, handle - 1);
    Span rest = {(const char *)(length + 1), *length}, key, text;
    double number;

    while (span_split(&rest, '\0', &key) && span_split(&rest, '\0', &text)) {
        if (span_starts_with(key, AS_NUMBER) && span_to_double(text, &number))
            sink_number(sink, span_from(key, 1), number);
        else
            sink_text(sink, span_from(key, 1), text);
    }
}

void arguments_free(Arguments *arguments)
{
    spilling_free(&arguments->words);
    buffer_free(&arguments->pending);
}
