#include "base/dict.h"

#include <xxhash.h>

uint64_t hash_bytes(Span bytes)
{
    return XXH3_64bits(bytes.data, bytes.length);
}

/* The slot that holds the key, or the free one where it belongs. */
static int32_t *slot_for(const Dict *dict, Span key, uint32_t hash)
{
    size_t mask = dict->slot_count - 1;

    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        int32_t number = dict->slots[at];
        if (number == 0 || (dict->entries.items[number - 1].hash == hash &&
                            span_same(dict_key(dict, number), key)))
            return &dict->slots[at];
    }
}

static void grow(Dict *dict)
{
    free(dict->slots);
    dict->slot_count = dict->slot_count ? dict->slot_count * 2 : 64;
    dict->slots = xcalloc(dict->slot_count, sizeof(*dict->slots));
    for (int32_t number = 1; (size_t)number <= dict->entries.count; number++)
        *slot_for(dict, dict_key(dict, number), dict->entries.items[number - 1].hash) = number;
}

int32_t dict_find(const Dict *dict, Span key)
{
    return dict->slot_count ? *slot_for(dict, key, (uint32_t)hash_bytes(key)) : 0;
}

int32_t dict_add(Dict *dict, Span key, bool *added)
{
    if (dict->entries.count * 2 >= dict->slot_count)
        grow(dict);

    uint32_t hash = (uint32_t)hash_bytes(key);
    int32_t *slot = slot_for(dict, key, hash);
    if (added != NULL)
        *added = *slot == 0;
    if (*slot == 0) {
        DictEntry entry = {arena_copy(&dict->keys, key), (uint32_t)key.length, hash};
        array_push(&dict->entries, entry);
        *slot = (int32_t)dict->entries.count;
    }
    return *slot;
}

Span dict_key(const Dict *dict, int32_t number)
{
    const DictEntry *entry = &dict->entries.items[number - 1];
    return (Span){entry->key, entry->length};
}

void dict_free(Dict *dict)
{
    free(dict->entries.items);
    free(dict->slots);
    arena_free(&dict->keys);
    *dict = (Dict){0};
}
