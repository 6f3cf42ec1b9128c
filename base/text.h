/* base/text.h: turning bytes from a log into text that is safe to store and to show. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/buffer.h"

/* True for valid UTF-8 with no NUL, which is what PostgreSQL accepts. */
bool text_is_clean(Span bytes);

/* Appends clean text: a byte that is not UTF-8 is read as Latin-1, and NUL becomes U+FFFD. */
void text_add_clean(Buffer *out, Span bytes);

/* Appends clean text with control characters spelled out (\n, \x1b), so a terminal runs none. */
void text_add_printable(Buffer *out, Span bytes);

/* Appends a JSON string, quotes included. */
void text_add_json(Buffer *out, Span bytes);

/* Appends bytes with each %XX replaced by the byte that it stands for. */
void text_add_percent_decoded(Buffer *out, Span bytes);

/* The terminal columns that printable text takes. */
size_t text_width(Span text);

/* The longest start of printable text that fits in `width` columns. */
Span text_fit(Span text, size_t width);

#endif
