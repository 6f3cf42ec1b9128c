#include "base/dict.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(Span bytes)
{
    return XXH3_64bits(bytes.data, bytes.length);
}

/* The slot that holds the key, or the free one where it belongs. */
static DictSlot *slot_for(const Dict *dict, Span key, uint32_t hash)
{
    size_t mask = dict->slot_count - 1;

    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        DictSlot *slot = &dict->slots[at];
        if (slot->number == 0 ||
            (slot->hash == hash && span_same(dict_key(dict, slot->number), key)))
            return slot;
    }
}

static void grow(Dict *dict)
{
    size_t count = dict->slot_count ? dict->slot_count * 2 : 64;
    DictSlot *slots = xcalloc(count, sizeof(*slots));

    for (size_t i = 0; i < dict->slot_count; i++) {
        size_t at = dict->slots[i].hash & (count - 1);

        if (dict->slots[i].number == 0)
            continue;
        while (slots[at].number != 0)
            at = (at + 1) & (count - 1);
        slots[at] = dict->slots[i];
    }
    free(dict->slots);
    dict->slots = slots;
    dict->slot_count = count;
}

int32_t dict_find(const Dict *dict, Span key)
{
    return dict->slot_count ? slot_for(dict, key, (uint32_t)hash_bytes(key))->number : 0;
}

int32_t dict_add(Dict *dict, Span key, bool *added)
{
    if (dict->keys.count * 2 >= dict->slot_count)
        grow(dict);

    uint32_t hash = (uint32_t)hash_bytes(key);
    DictSlot *slot = slot_for(dict, key, hash);
    if (added != NULL)
        *added = slot->number == 0;
    if (slot->number == 0) {
        array_push(&dict->keys, (Span){arena_copy(&dict->arena, key), key.length});
        *slot = (DictSlot){(int32_t)dict->keys.count, hash};
    }
    return slot->number;
}

Span dict_key(const Dict *dict, int32_t number)
{
    return dict->keys.items[number - 1];
}

void dict_free(Dict *dict)
{
    free(dict->keys.items);
    free(dict->slots);
    arena_free(&dict->arena);
    *dict = (Dict){0};
}
