/* base/alloc.h: allocation that exits on failure, and growable arrays. */
#ifndef BASE_ALLOC_H
#define BASE_ALLOC_H

#include <stddef.h>
#include <stdlib.h>

#define PRINTF_LIKE(format_at, args_at) __attribute__((format(printf, format_at, args_at)))
#define NEVER_NULL __attribute__((returns_nonnull))
#define LENGTH(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xrealloc(void *memory, size_t size);
NEVER_NULL char *xstrdup(const char *text);
NEVER_NULL char *xstrndup(const char *text, size_t length);
NEVER_NULL char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);

/* A growable array of T. Zeroed is empty. Pushing may move the items. */
#define ARRAY(T)         \
    struct {             \
        T *items;        \
        size_t count;    \
        size_t capacity; \
    }

#define array_push(array, ...)                                                          \
    do {                                                                                \
        (array)->items = array_grow((array)->items, &(array)->capacity, (array)->count, \
                                    sizeof(*(array)->items));                           \
        (array)->items[(array)->count] = __VA_ARGS__;                                   \
        (array)->count++;                                                               \
    } while (0)

/* Gives back the room of an array that has become much shorter than it was. */
#define array_shrink(array)                                                            \
    do {                                                                               \
        if ((array)->capacity > 4 * (array)->count + 256) {                            \
            (array)->capacity = (array)->count + 1;                                    \
            (array)->items =                                                           \
                xrealloc((array)->items, (array)->capacity * sizeof(*(array)->items)); \
        }                                                                              \
    } while (0)

/* Pushes copies of a value until there is an item at `index`. */
#define array_reach(array, index, ...)                                  \
    while ((array)->items == NULL || (array)->count <= (size_t)(index)) \
    array_push(array, __VA_ARGS__)

#define array_last(array) (&(array)->items[(array)->count - 1])

/* Loops with `item` pointing at each element. The body must not push to the array. */
#define array_each(item, array)                              \
    for (__typeof__(*(array)->items) *item = (array)->items; \
         (array)->count > 0 && item < (array)->items + (array)->count; item++)

/* Makes room for one more than `count` items. For array_push. */
NEVER_NULL void *array_grow(void *items, size_t *capacity, size_t count, size_t item_size);

/* Strings that someone else owns. */
typedef ARRAY(const char *) Words;

/* Strings that the list owns. */
typedef ARRAY(char *) Strings;

void strings_free(Strings *strings);

#endif
