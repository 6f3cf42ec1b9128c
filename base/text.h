/* base/text.h: turning bytes from a log into text that is safe to store and to show. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/buffer.h"
#include "base/error.h"

/* A format for printf, which takes the file's path. */
#define ADVICE_ON_ENCODING                                                                         \
    "if it is in another encoding, convert it first, with `iconv -f UTF-16 -t UTF-8 %s`, or with " \
    "-f LATIN1 or whichever it is"

/* Clean text is valid UTF-8 with no NUL, which is what PostgreSQL accepts. */
bool text_is_clean(Span bytes);

/* How many bytes come before the first that is not clean text. */
size_t text_clean_length(Span bytes);

/* Fails, naming the line, unless a file's content is clean text. */
bool text_check(const char *path, Span bytes, Error *error);

/* Appends clean text. Any byte that is not is spelled out, as in caf\xe9, so nothing is lost. */
void text_add_clean(Buffer *out, Span bytes);

/* Appends clean text with control characters spelled out (\n, \x1b), so a terminal runs none. */
void text_add_printable(Buffer *out, Span bytes);

/* Appends clean text as a JSON string. For rows and tuples; json_writer.h is for all else. */
void text_add_json(Buffer *out, Span bytes);

/* Appends bytes with each %XX replaced by the byte that it stands for. */
void text_add_percent_decoded(Buffer *out, Span bytes);

/* The terminal columns that printable text takes. */
size_t text_width(Span text);

/* The longest start of printable text that fits in `width` columns. */
Span text_fit(Span text, size_t width);

#endif
