/* base/suggest.h: "did you mean" for mistyped names. */
#ifndef BASE_SUGGEST_H
#define BASE_SUGGEST_H

#include "base/error.h"

/* Sets the hint to the (at most three) names nearest to `typed`. False if none is near. */
bool suggest_nearest(Error *error, const char *typed, const Strings *names);

/* Insertions, deletions, changes and swaps of neighbours between two names, ignoring case. */
size_t edit_distance(const char *a, const char *b);

#endif
