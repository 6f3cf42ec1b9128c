/* base/buffer.h: growable bytes. Zeroed is empty. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include "base/alloc.h"
#include "base/span.h"

typedef struct {
    char *data;
    size_t length;
    size_t capacity;
} Buffer;

/* Makes room for `extra` more bytes and a terminator. */
void buffer_grow(Buffer *buffer, size_t extra);

static inline void buffer_add_bytes(Buffer *buffer, const void *bytes, size_t length)
{
    if (buffer->capacity - buffer->length <= length)
        buffer_grow(buffer, length);
    if (length > 0)
        memcpy(buffer->data + buffer->length, bytes, length);
    buffer->length += length;
}

static inline void buffer_add_span(Buffer *buffer, Span span)
{
    buffer_add_bytes(buffer, span.data, span.length);
}

static inline void buffer_add(Buffer *buffer, const char *text)
{
    buffer_add_span(buffer, span_of(text));
}

static inline void buffer_add_char(Buffer *buffer, char c)
{
    buffer_add_bytes(buffer, &c, 1);
}

static inline Span buffer_span(const Buffer *buffer)
{
    return (Span){buffer->data, buffer->length};
}

void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_add_int(Buffer *buffer, int64_t value);

/* With the fewest digits that read back as the same number. */
void buffer_add_double(Buffer *buffer, double value);

/* The contents as a C string, valid until the buffer changes. */
NEVER_NULL const char *buffer_text(Buffer *buffer);

/* The contents as a C string that the caller frees. Leaves the buffer empty. */
NEVER_NULL char *buffer_take(Buffer *buffer);

void buffer_free(Buffer *buffer);

#endif
