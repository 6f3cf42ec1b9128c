/* parsers/common/tracer/tree.h: the totals of each call path of a reduced trace, over its lanes. */
#ifndef PARSERS_COMMON_TRACER_TREE_H
#define PARSERS_COMMON_TRACER_TREE_H

#include "base/dict.h"
#include "parsers/api/sink.h"
#include "parsers/common/tracer/call.h"

/* Recursion can make a path of every call. Those past this many count only in their callers. */
#define MOST_BRANCHES 100000

/* Branches are numbered from 1. */
enum {
    BRANCH_LEFT_OUT = -1,
    BRANCH_ROOT,
};

typedef struct {
    int64_t calls, inclusive_ns, exclusive_ns;
} Tally;

typedef struct {
    int32_t caller;
    Ident function;
    uint64_t hash; /* of the names on its path, so the same in every collector */
    Tally ended;
    int64_t open_calls;
    uint64_t open_starts_ns; /* their sum, which may wrap */
    bool is_changed;
} Branch;

/* Set `sink` and zero the rest. */
typedef struct {
    Sink *sink;
    Dict keys;
    ARRAY(Branch) branches;
    bool is_full;
} Tree;

int32_t tree_branch(Tree *tree, int32_t caller, Ident function);

/* Null for the root, and for what is left out. It moves when another is added. */
Branch *tree_at(const Tree *tree, int32_t branch);

/* With `sign` -1, these take back what they have added. */
void tree_add(Tree *tree, int32_t branch, Tally tally, int sign);
void tree_add_call(Tree *tree, const Call *call, int sign);

/* Emits the branches that have changed. Open calls are counted up to `last_ns`. */
void tree_emit(Tree *tree, int64_t last_ns);

void tree_free(Tree *tree);

#endif
