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

/* How many of a file's first bytes tell its compression. */
#define MAGIC_SIZE 8

bool decoder_recognises(int fd);

/* Null if the file is no such stream. */
Decoder *decoder_new(int fd);

/* As read() does, but with the cause of a failure in `error`. */
ssize_t decoder_read(Decoder *decoder, char *out, size_t size, Error *error);

/* Once all is read. */
bool decoder_was_cut(const Decoder *decoder);

void decoder_free(Decoder *decoder);

#endif
