/* parsers/discover/streams.h: finds the traces that can be read while they are being written. */
#ifndef PARSERS_DISCOVER_STREAMS_H
#define PARSERS_DISCOVER_STREAMS_H

#include "parsers/api/parser.h"

/* Whether a path is a folder that may hold streams, and is not one itself. */
bool path_holds_streams(const char *path);

/* Appends the paths of the streams that are in a folder now. */
void streams_in(const char *folder, Strings *paths);

/* The path if it exists, or else PATH.sst if that does, or null. The caller frees it. */
char *stream_at(const char *path);

/* The same, but waits for it. */
char *stream_await(const char *path, int64_t idle_ns, Error *error);

/* Waits until its format shows, and makes it a source of one file. Free it even on failure. */
bool stream_open(const char *path, int64_t idle_ns, Source *source, Error *error);

#endif
