/* input/compression.h: the compressions that a log may have, for the reader and the unpacker. */
#ifndef INPUT_COMPRESSION_H
#define INPUT_COMPRESSION_H

#include "base/error.h"
#include "base/span.h"

/*
 * False if so much has come of so few compressed bytes that it cannot be a log. Those of real runs
 * shrink to between a 5th and a 100th.
 */
bool compression_check_expansion(int64_t compressed, int64_t expanded, Error *error);

/* These go by the first bytes. */
bool fd_is_compressed(int fd);
bool path_is_compressed(const char *path);

/* The path, or where that is no file, one that is with .gz or the like added. The caller frees it.
 */
char *path_or_compressed(const char *path);

/* A file's name without a final .gz, .zst or the like. */
Span name_without_compression(Span name);

struct archive;

/* Lets libarchive undo gzip, bzip2, xz, zstd and lz4, and nothing else. */
void compression_enable(struct archive *archive);

#endif
