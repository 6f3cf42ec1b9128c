/* input/unpack.h: unpacks tar and zip archives, so that parsers see only files. */
#ifndef INPUT_UNPACK_H
#define INPUT_UNPACK_H

#include "base/error.h"
#include "base/span.h"

/* Whether a file with these first bytes, after decompression, is a tar or zip archive. */
bool unpack_recognises(Span head);

/* Chooses members by their name, less its folders, and their first bytes. */
typedef bool UnpackFilter(void *context, Span name, Span head);

/*
 * Writes the regular files that `keep` chooses under `folder`, and counts the others in
 * *left_out. No symbolic link is made and a member named with ".." is an error, so nothing lands
 * outside the folder. The error does not name the archive.
 */
bool unpack(const char *archive, const char *folder, UnpackFilter *keep, void *context,
            size_t *left_out, Error *error);

#endif
