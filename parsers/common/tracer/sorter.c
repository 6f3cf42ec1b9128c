#include "parsers/common/tracer/sorter.h"

#include <unistd.h>

#include "base/files.h"
#include "base/interrupt.h"
#include "input/spool.h"

#define READ_AHEAD 1024

/* A sorted batch, of which some is in memory. */
typedef struct {
    Record *records;
    size_t next, count;
    size_t file_next, file_end; /* in records */
} Batch;

struct Sorter {
    Sink *sink;
    int (*compare)(const void *, const void *);
    size_t batch, written;
    ARRAY(Record) records;
    ARRAY(Batch) heap;
    Spool spool;
    bool is_sorted, is_reading, has_failed;
};

Sorter *sorter_new(Sink *sink, int (*compare)(const void *, const void *), size_t batch)
{
    Sorter *sorter = xcalloc(1, sizeof(*sorter));

    *sorter = (Sorter){sink, compare, batch, .spool.fd = -1, .is_sorted = true};
    return sorter;
}

static void sort(Sorter *sorter)
{
    if (!sorter->is_sorted)
        qsort(sorter->records.items, sorter->records.count, sizeof(Record), sorter->compare);
    sorter->is_sorted = true;
}

static void give_up(Sorter *sorter, const Error *error)
{
    sink_fail(sorter->sink, error);
    sorter->has_failed = true;
}

static void write_batch(Sorter *sorter)
{
    size_t count = sorter->records.count;
    Error error;

    sort(sorter);
    if ((sorter->spool.fd >= 0 || spool_make(&sorter->spool, NULL, &error)) &&
        (write_all(sorter->spool.fd,
                   (Span){(char *)sorter->records.items, count * sizeof(Record)}) ||
         fail_errno(&error, "cannot sort the trace in %s", temporary_folder())))
        array_push(&sorter->heap,
                   (Batch){.file_next = sorter->written, .file_end = sorter->written + count});
    else
        give_up(sorter, &error);
    sorter->written += count;
    sorter->records.count = 0;
}

void sorter_add(Sorter *sorter, const Record *record)
{
    if (sorter->records.count == sorter->batch)
        write_batch(sorter);
    if (sorter->is_sorted && sorter->records.count > 0)
        sorter->is_sorted = sorter->compare(array_last(&sorter->records), record) <= 0;
    array_push(&sorter->records, *record);
}

int64_t sorter_count(const Sorter *sorter)
{
    return (int64_t)(sorter->written + sorter->records.count);
}

static void read_ahead(Sorter *sorter, Batch *batch)
{
    size_t left = batch->file_end - batch->file_next;
    Error error;

    batch->next = 0;
    batch->count = left < READ_AHEAD ? left : READ_AHEAD;

    size_t size = batch->count * sizeof(Record);
    if (!interrupt_check(&error) ||
        (size > 0 &&
         pread(sorter->spool.fd, batch->records, size,
               (off_t)(batch->file_next * sizeof(Record))) != (ssize_t)size &&
         !fail_errno(&error, "cannot read back from %s", temporary_folder())))
        give_up(sorter, &error);
    batch->file_next += batch->count;
}

static void sift_down(Sorter *sorter, size_t at)
{
    Batch *heap = sorter->heap.items;

    for (;;) {
        size_t least = at;

        for (size_t child = 2 * at + 1; child <= 2 * at + 2 && child < sorter->heap.count;
             child++) {
            if (sorter->compare(&heap[child].records[heap[child].next],
                                &heap[least].records[heap[least].next]) < 0)
                least = child;
        }
        if (least == at)
            return;

        Batch moved = heap[at];
        heap[at] = heap[least];
        heap[least] = moved;
        at = least;
    }
}

static void start_reading(Sorter *sorter)
{
    sorter->is_reading = true;
    array_each(batch, &sorter->heap) {
        batch->records = xcalloc(READ_AHEAD, sizeof(Record));
        read_ahead(sorter, batch);
    }
    sort(sorter);
    if (sorter->records.count > 0) {
        array_push(&sorter->heap, (Batch){sorter->records.items, .count = sorter->records.count});
        sorter->records.items = NULL;
    }
    for (size_t i = sorter->heap.count; i-- > 0;)
        sift_down(sorter, i);
}

bool sorter_next(Sorter *sorter, Record *record)
{
    if (!sorter->is_reading)
        start_reading(sorter);
    if (sorter->heap.count == 0 || sorter->has_failed)
        return false;

    Batch *first = sorter->heap.items;
    *record = first->records[first->next++];
    if (first->next == first->count)
        read_ahead(sorter, first);
    if (first->count == 0) {
        free(first->records);
        *first = sorter->heap.items[--sorter->heap.count];
    }
    sift_down(sorter, 0);
    return true;
}

void sorter_free(Sorter *sorter)
{
    array_each(batch, &sorter->heap)
        free(batch->records);
    if (sorter->spool.fd >= 0)
        close(sorter->spool.fd);
    free(sorter->heap.items);
    free(sorter->records.items);
    free(sorter);
}
