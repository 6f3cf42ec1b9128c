/* parsers/discover/pipe.h: a trace that comes through a pipe, and so can be read only once. */
#ifndef PARSERS_DISCOVER_PIPE_H
#define PARSERS_DISCOVER_PIPE_H

#include "parsers/api/parser.h"

/* Waits for enough of it to know its format, and adds its run. `only` may be null. */
bool pipe_find(const char *path, const Parser *only, Folder *folder, Error *error);

#endif
