/* parsers/api/cycle.h: finds a cycle in what should be a DAG. */
#ifndef PARSERS_API_CYCLE_H
#define PARSERS_API_CYCLE_H

#include "base/alloc.h"
#include "parsers/api/tuple.h"

typedef struct {
    Ident parent, child;
} Edge;

typedef ARRAY(Edge) Edges;
typedef ARRAY(Ident) Idents;

/* The nodes of one cycle, each a parent of the next, or none. No ident is above `last`. */
Idents cycle_among(const Edges *edges, size_t last);

#endif
