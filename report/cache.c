#include "report/cache.h"

#include "base/dict.h"

void cache_start(Cache *cache)
{
    pthread_mutex_init(&cache->lock, NULL);
}

static CacheEntry take_out(Cache *cache, size_t index)
{
    CacheEntry *at = &cache->entries.items[index], entry = *at;

    memmove(at, at + 1, (--cache->entries.count - index) * sizeof(entry));
    return entry;
}

bool cache_get(Cache *cache, Span key, Buffer *out)
{
    uint64_t hash = hash_bytes(key);
    bool is_found = false;

    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i < cache->entries.count && !is_found; i++) {
        const CacheEntry *at = &cache->entries.items[i];

        if ((is_found = at->hash == hash && span_same(buffer_span(&at->key), key))) {
            CacheEntry entry = take_out(cache, i);

            buffer_add_span(out, buffer_span(&entry.value));
            array_push(&cache->entries, entry);
        }
    }
    pthread_mutex_unlock(&cache->lock);
    return is_found;
}

static void drop_oldest(Cache *cache)
{
    CacheEntry entry = take_out(cache, 0);

    cache->bytes -= entry.key.length + entry.value.length;
    buffer_free(&entry.key);
    buffer_free(&entry.value);
}

void cache_put(Cache *cache, Span key, Span value)
{
    CacheEntry entry = {hash_bytes(key)};

    buffer_add_span(&entry.key, key);
    buffer_add_span(&entry.value, value);
    pthread_mutex_lock(&cache->lock);
    array_push(&cache->entries, entry);
    cache->bytes += key.length + value.length;
    while (cache->bytes > CACHE_BYTES || cache->entries.count > CACHE_ENTRIES)
        drop_oldest(cache);
    pthread_mutex_unlock(&cache->lock);
}

void cache_stop(Cache *cache)
{
    while (cache->entries.count > 0)
        drop_oldest(cache);
    free(cache->entries.items);
}
