/* base/arena.h: many small strings with one lifetime. Zeroed is empty. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/alloc.h"
#include "base/span.h"

typedef struct {
    Strings blocks;
    char *next;
    size_t left;
} Arena;

/* A terminated copy that stays in place until the arena is freed. */
NEVER_NULL const char *arena_copy(Arena *arena, Span span);

static inline Span arena_span(Arena *arena, Span span)
{
    return (Span){arena_copy(arena, span), span.length};
}

void arena_free(Arena *arena);

#endif
