#include "input/spill.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/files.h"
#include "input/spool.h"

#define LARGEST_IN_MEMORY ((size_t)16 << 20)
#define USES_BETWEEN_RELEASES 65536

struct Spill {
    Spool spool;
    void *map;
    size_t bytes;
    size_t uses;
};

/* The blocks are reserved, since a full disk would otherwise be met as a signal. */
static void *map_file(int fd, size_t bytes)
{
    void *map = posix_fallocate(fd, 0, (off_t)bytes) == 0
                    ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                    : MAP_FAILED;

    return map == MAP_FAILED ? NULL : map;
}

static Spill *spill_new(Span contents)
{
    Spill *spill = xcalloc(1, sizeof(*spill));

    if (spool_make(&spill->spool, NULL, &(Error){0}) && write_all(spill->spool.fd, contents))
        return spill;
    spill_free(spill, NULL);
    return NULL;
}

void *spill_grow(Spill **spill, void *items, size_t *capacity, size_t item_size)
{
    size_t count = *capacity, bytes = count * item_size;

    if (bytes < LARGEST_IN_MEMORY || (*spill == NULL && bytes >= 2 * LARGEST_IN_MEMORY))
        return array_grow(items, capacity, count, item_size);

    Spill *own = *spill ? *spill : spill_new((Span){items, bytes});
    void *map = own ? map_file(own->spool.fd, 2 * bytes) : NULL;

    *capacity = 2 * count;
    if (map == NULL) {
        void *memory = memcpy(xrealloc(NULL, 2 * bytes), items, bytes);

        spill_free(own, NULL);
        free(*spill ? NULL : items);
        *spill = NULL;
        return memory;
    }
    if (*spill != NULL)
        munmap(own->map, own->bytes);
    else
        free(items);
    own->bytes = 2 * bytes;
    *spill = own;
    return own->map = map;
}

void spill_note_use(Spill *spill)
{
    if (spill != NULL && ++spill->uses % USES_BETWEEN_RELEASES == 0)
        madvise(spill->map, spill->bytes, MADV_DONTNEED);
}

void spill_free(Spill *spill, void *items)
{
    if (spill == NULL) {
        free(items);
        return;
    }
    if (spill->map != NULL)
        munmap(spill->map, spill->bytes);
    if (spill->spool.fd >= 0)
        close(spill->spool.fd);
    free(spill);
}
