/*
 * report/cache.h: answers that were given before. A key holds all that its answer depends on, so
 * nothing is ever invalidated: what is no longer asked for is pushed out.
 */
#ifndef REPORT_CACHE_H
#define REPORT_CACHE_H

#include <pthread.h>

#include "base/buffer.h"

#define CACHE_BYTES ((size_t)64 << 20)
#define CACHE_ENTRIES 2000

typedef struct {
    uint64_t hash;
    Buffer key, value;
} CacheEntry;

typedef struct {
    pthread_mutex_t lock;
    ARRAY(CacheEntry) entries; /* the one that was used last comes last */
    size_t bytes;
} Cache;

void cache_start(Cache *cache);

/* Appends the value, if there is one. */
bool cache_get(Cache *cache, Span key, Buffer *out);
void cache_put(Cache *cache, Span key, Span value);

void cache_stop(Cache *cache);

#endif
