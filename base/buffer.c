#include "base/buffer.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

void buffer_grow(Buffer *buffer, size_t extra)
{
    size_t needed = buffer->length + extra + 1;

    if (buffer->data != NULL && needed <= buffer->capacity)
        return;
    buffer->capacity = needed < 64 ? 128 : needed * 2;
    buffer->data = xrealloc(buffer->data, buffer->capacity);
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    for (size_t room = 64;;) {
        va_list args;

        buffer_grow(buffer, room);
        room = buffer->capacity - buffer->length;
        va_start(args, format);
        int length = vsnprintf(buffer->data + buffer->length, room, format, args);
        va_end(args);
        if (length < 0)
            abort();
        if ((size_t)length < room) {
            buffer->length += (size_t)length;
            return;
        }
        room = (size_t)length;
    }
}

void buffer_add_int(Buffer *buffer, int64_t value)
{
    char digits[20];
    size_t start = sizeof(digits);
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;

    /* Four at a time, since each division waits for the one before. */
    for (; rest >= 10000; rest /= 10000) {
        unsigned four = (unsigned)(rest % 10000), high = four / 100, low = four % 100;

        digits[--start] = (char)('0' + low % 10);
        digits[--start] = (char)('0' + low / 10);
        digits[--start] = (char)('0' + high % 10);
        digits[--start] = (char)('0' + high / 10);
    }
    do {
        digits[--start] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (value < 0)
        buffer_add_char(buffer, '-');
    buffer_add_bytes(buffer, digits + start, sizeof(digits) - start);
}

void buffer_add_double(Buffer *buffer, double value)
{
    char text[32];

    if (fabs(value) < 1e18 && value == trunc(value)) {
        buffer_add_int(buffer, (int64_t)value);
        return;
    }
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof(text), "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    buffer_add(buffer, text);
}

const char *buffer_text(Buffer *buffer)
{
    buffer_grow(buffer, 0);
    buffer->data[buffer->length] = '\0';
    return buffer->data;
}

char *buffer_take(Buffer *buffer)
{
    buffer_text(buffer);
    char *text = buffer->data;
    *buffer = (Buffer){0};
    return text;
}

void buffer_free(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){0};
}
