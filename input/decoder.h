/*
 * input/decoder.h: the compressions that Spark writes: zstd, and the Java framings of LZ4, Snappy
 * and LZF. A log that is still being written stops in mid-stream, so all before the cut is given.
 */
#ifndef INPUT_DECODER_H
#define INPUT_DECODER_H

#include <sys/types.h>

#include "base/error.h"
#include "base/span.h"

typedef struct Decoder Decoder;

/* By a file's first 8 bytes. */
bool decoder_recognises(Span start);

/* Reads from the file's offset on. Null if that is not the start of such a stream. */
Decoder *decoder_new(int fd, Span start);

/* As read() does, but with the cause of a failure in `error`. */
ssize_t decoder_read(Decoder *decoder, char *out, size_t size, Error *error);

/* Once all is read. */
bool decoder_was_cut(const Decoder *decoder);

void decoder_free(Decoder *decoder);

#endif
