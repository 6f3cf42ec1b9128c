/* parsers/otf2/definitions.h: what an OTF2 trace's ids stand for. */
#ifndef PARSERS_OTF2_DEFINITIONS_H
#define PARSERS_OTF2_DEFINITIONS_H

#include <otf2/otf2.h>

#include "base/dict.h"

typedef enum {
    DEFINED_STRING,
    DEFINED_REGION,
    DEFINED_NODE,
    DEFINED_PROCESS,      /* `other` is its node */
    DEFINED_LOCATION,     /* `other` is its process */
    DEFINED_WORLD,        /* by paradigm; `members` are the locations of its ranks */
    DEFINED_GROUP,        /* `other` is its paradigm, and `members` are ranks of that world */
    DEFINED_COMMUNICATOR, /* `other` is its group */
    DEFINED_MEMBER,       /* of a metric; `other` says whether it is a running total */
    DEFINED_METRIC,       /* has `members`, or is an instance of the metric `other` */
} Sort;

typedef struct {
    Span name;
    uint64_t other;
    ARRAY(uint64_t) members;
    double scale; /* of a metric's member: what its values are multiplied by */
} Definition;

typedef struct {
    Dict keys;
    ARRAY(Definition) all;
    Arena arena;
    ARRAY(uint64_t) locations;
    uint64_t ticks_per_second, first_tick, first_ns;
} Definitions;

/* Reads the global ones into a zeroed struct. False, too, if there are `too_many` or more. */
bool definitions_read(Definitions *definitions, OTF2_Reader *reader, uint64_t too_many);

/* An empty one, with an undefined `other`, if there is none. */
const Definition *definition_of(const Definitions *definitions, Sort sort, uint64_t id);

void definitions_free(Definitions *definitions);

#endif
