/*
 * parsers/common/tracer/past.h: the calls that have left a lane of a stream, which cannot be
 * sorted. Many tracers write a call when it ends, and so after all those that it made. Recent calls
 * are remembered one by one, and older ones by their paths.
 */
#ifndef PARSERS_COMMON_TRACER_PAST_H
#define PARSERS_COMMON_TRACER_PAST_H

#include "parsers/common/tracer/tree.h"

/* Calls of one path, from the start of the first to the end of the last. */
typedef struct {
    int64_t from_ns, to_ns;
    int32_t branch;
    Tally tally;
} PastCalls;

/* Zeroed is empty. */
typedef struct {
    ARRAY(PastCalls) entries; /* in order of their ends */
    size_t merged;            /* how many were left when they were last merged */
    bool is_needed;           /* the lane has had a slice */
    bool has_forgotten;
    int64_t forgotten_until_ns;
} Past;

/* Remembers a call that has ended, in about `room` entries. */
void past_add(Past *past, const Call *call, size_t room);

/* Whether it is known which of the calls lie inside a slice that has come late. */
bool past_can_place(const Past *past, const Record *slice);

typedef struct {
    int64_t inner_ns;         /* in the calls that it has made itself */
    int64_t same_function_ns; /* in the outermost calls of its own function */
} Adoption;

/* Moves those calls under its branch. */
Adoption past_adopt(Past *past, Tree *tree, const Call *late);

#endif
