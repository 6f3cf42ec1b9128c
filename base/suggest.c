#include "base/suggest.h"

#include <ctype.h>

#include "base/buffer.h"

#define MOST_SUGGESTIONS 3

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

size_t edit_distance(const char *a, const char *b)
{
    size_t a_length = strlen(a), width = strlen(b) + 1;
    size_t *rows = xcalloc(3 * width, sizeof(*rows));

    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows + i % 3 * width;
        const size_t *above = rows + (i + 2) % 3 * width, *two_above = rows + (i + 1) % 3 * width;

        for (size_t j = 0; j < width; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            row[j] = least(least(above[j], row[j - 1]) + 1,
                           above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                row[j] = least(row[j], two_above[j - 2] + 1);
        }
    }

    size_t distance = rows[a_length % 3 * width + width - 1];
    free(rows);
    return distance;
}

typedef struct {
    const char *name;
    size_t distance;
} Candidate;

static int by_distance(const void *left, const void *right)
{
    const Candidate *a = left, *b = right;

    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return strverscmp(a->name, b->name);
}

bool suggest_nearest(Error *error, const char *typed, const Strings *names)
{
    ARRAY(Candidate) near = {0};
    size_t length = strlen(typed);

    array_each(name, names) {
        size_t distance = edit_distance(typed, *name);
        if (distance <= 1 + length / 4 || (length >= 3 && strcasestr(*name, typed) != NULL))
            array_push(&near, (Candidate){*name, distance});
    }
    if (near.count == 0)
        return false;

    Buffer list = {0};
    size_t count = least(near.count, MOST_SUGGESTIONS);
    qsort(near.items, near.count, sizeof(*near.items), by_distance);
    for (size_t i = 0; i < count; i++)
        buffer_printf(&list, "%s%s",
                      i == 0          ? ""
                      : i + 1 < count ? ", "
                                      : " or ",
                      near.items[i].name);
    error_hint(error, "did you mean %s?", buffer_text(&list));
    buffer_free(&list);
    free(near.items);
    return true;
}
