/*
 * base/dict.h: numbers distinct byte strings 1, 2, 3... in order of arrival. Index an array by
 * that number to make a map. Zeroed is empty.
 */
#ifndef BASE_DICT_H
#define BASE_DICT_H

#include "base/arena.h"

typedef struct {
    int32_t number; /* 0 if the slot is free */
    uint32_t hash;
} DictSlot;

typedef struct {
    ARRAY(Span) keys;
    DictSlot *slots;
    size_t slot_count;
    Arena arena;
} Dict;

/* The bytes of a variable, as a key. It must have no padding. */
#define DICT_KEY(variable) ((Span){(const char *)&(variable), sizeof(variable)})

/* The key's number, or 0. */
int32_t dict_find(const Dict *dict, Span key);

/* The key's number. A new key is copied, and sets *added if that is given. */
int32_t dict_add(Dict *dict, Span key, bool *added);

/* The key of a number. Its bytes are terminated and do not move. */
Span dict_key(const Dict *dict, int32_t number);

void dict_free(Dict *dict);

/* The same on every machine and in every version, so it may be stored. */
uint64_t hash_bytes(Span bytes);

#endif
