/* base/pattern.h: PCRE2 patterns that users write, with a limit on the work of one match. */
#ifndef BASE_PATTERN_H
#define BASE_PATTERN_H

#include "base/error.h"
#include "base/span.h"

#define PATTERN_MATCH_LIMIT 1000000

typedef struct Pattern Pattern;

typedef enum {
    PATTERN_ANYWHERE,
    PATTERN_UNICODE,  /* the same, by characters and not by bytes */
    PATTERN_ANY_LINE, /* ^ and $ match at the ends of each line */
    PATTERN_WHOLE,    /* it must match all of the text, in either letter case */
} PatternScope;

typedef enum {
    MATCH_NO,
    MATCH_YES,
    MATCH_RUNAWAY, /* it gave up at the limit */
} Match;

/* The error says what is wrong, and at which character. */
Pattern *pattern_new(const char *text, PatternScope scope, Error *error);
void pattern_free(Pattern *pattern);

/* Looks from the byte `from` on. */
Match pattern_match(Pattern *pattern, Span text, size_t from);

/* Its named groups are numbered from 0. */
size_t pattern_group_count(const Pattern *pattern);
const char *pattern_group_name(const Pattern *pattern, size_t group);

/* Of the last match. Its data is null if the group took no part. */
Span pattern_group(const Pattern *pattern, size_t group);
Span pattern_matched(const Pattern *pattern);

/* The length of the longest start of a text from whose first byte a match could still go on. */
size_t pattern_reach(Pattern *pattern, Span text);

#endif
