/*
 * input/spill.h: an array that moves to a temporary file once it is large, and of which only the
 * part in use then stays in memory. It suits one that is worked through more or less in order.
 */
#ifndef INPUT_SPILL_H
#define INPUT_SPILL_H

#include "base/alloc.h"

typedef struct Spill Spill;

/* Zeroed is empty. */
#define SPILLING(Type)          \
    struct {                    \
        Type *items;            \
        size_t count, capacity; \
        Spill *spill;           \
    }

/* A pointer to an item, which lasts until the next push. */
#define spilling_at(array, index) (spill_note_use((array)->spill), &(array)->items[index])

#define spilling_push(array, ...)                                                            \
    do {                                                                                     \
        if ((array)->count == (array)->capacity)                                             \
            (array)->items = spill_grow(&(array)->spill, (array)->items, &(array)->capacity, \
                                        sizeof(*(array)->items));                            \
        *spilling_at(array, (array)->count) = __VA_ARGS__;                                   \
        (array)->count++;                                                                    \
    } while (0)

#define spilling_free(array) spill_free((array)->spill, (array)->items)

/* These are for the macros. Where there is no room for the file, the array stays in memory. */
NEVER_NULL void *spill_grow(Spill **spill, void *items, size_t *capacity, size_t item_size);
void spill_note_use(Spill *spill);
void spill_free(Spill *spill, void *items);

#endif
