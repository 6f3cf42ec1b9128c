#include "base/arena.h"

#define BLOCK_SIZE ((size_t)64 * 1024)

const char *arena_copy(Arena *arena, Span span)
{
    size_t size = span.length + 1;

    if (arena->next == NULL || size > arena->left) {
        arena->left = size > BLOCK_SIZE ? size : BLOCK_SIZE;
        arena->next = xrealloc(NULL, arena->left);
        array_push(&arena->blocks, arena->next);
    }

    char *copy = arena->next;
    if (span.length > 0)
        memcpy(copy, span.data, span.length);
    copy[span.length] = '\0';
    arena->next += size;
    arena->left -= size;
    return copy;
}

void arena_free(Arena *arena)
{
    strings_free(&arena->blocks);
    *arena = (Arena){0};
}
