/* parsers/discover/refusal.h: says what a file is that no parser took, and why it is not read. */
#ifndef PARSERS_DISCOVER_REFUSAL_H
#define PARSERS_DISCOVER_REFUSAL_H

#include "parsers/api/parser.h"

/* The reasons for the files that were passed over under one path. Zeroed is empty. */
typedef struct {
    Strings telling; /* for files that come near to being logs */
    Strings plain;
    char *not_text; /* the first file that is not UTF-8, or null */
} Refusals;

/* `only` is the parser that the user chose, or null. */
void refusals_add(Refusals *refusals, const Parser *only, Span shown, Span head);

/* Makes the error for a path that holds no run. */
void refusals_tell(const Refusals *refusals, const Parser *only, const char *path, Error *error);

void refusals_free(Refusals *refusals);

#endif
