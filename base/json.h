/*
 * base/json.h: reads JSON, whole or as a stream of a list's items. Numbers keep their digits, so a
 * time in nanoseconds loses none. Every accessor takes null, for something that is absent.
 */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "base/span.h"

#define JSON_DEEPEST 1000

typedef enum {
    JSON_NULL,
    JSON_WORD,
    JSON_NUMBER,
    JSON_TEXT,
    JSON_ARRAY,
    JSON_OBJECT
} JsonType;

/* All that it holds follows it in memory. */
typedef struct {
    JsonType type;
    size_t size; /* in values, with itself */
    Span key;    /* if it is an object's member */
    Span text;   /* of a text, a number, or the words true and false */
} Json;

/* Loops over the items of an array, or the members of an object. */
#define json_each(item, parent)                                                      \
    for (const Json *item##_in = (parent), *item = item##_in ? item##_in + 1 : NULL; \
         item != NULL && item < item##_in + item##_in->size; item += item->size)

const Json *json_member(const Json *object, const char *key);

/* These give a member, or else nothing, NAN and INT64_MIN. A number in quotes counts as one. */
Span json_text(const Json *object, const char *key);
double json_number(const Json *object, const char *key);
int64_t json_scaled(const Json *object, const char *key, int scale);

typedef struct JsonReader JsonReader;

JsonReader *json_reader_new(void);
void json_reader_free(JsonReader *reader);

/* The value lasts until the reader is used again. Null if it is not JSON. */
const Json *json_parse(JsonReader *reader, Span text);

/* Why the last text was not JSON. */
const char *json_fault(const JsonReader *reader);

typedef struct {
    const char *list_key; /* the list is the whole text, or this member of it */
    void *context;
    void (*item)(void *context, const Json *item);
    void (*member)(void *context, const Json *member); /* beside the list, if it holds no others */
} JsonVisitor;

void json_start(JsonReader *reader, JsonVisitor visitor);

/*
 * Takes bytes off `rest`. False where they are not JSON: feed it the rest again, and it goes on at
 * the next thing that looks like an item.
 */
bool json_feed(JsonReader *reader, Span *rest);

/* Where the latest item or fault is. */
int32_t json_line(const JsonReader *reader);

typedef enum {
    JSON_ENDED,
    JSON_IN_BARE_LIST, /* between items, where the list is the whole text */
    JSON_IN_OBJECT,
    JSON_IN_ITEM,
} JsonPlace;

JsonPlace json_place(const JsonReader *reader);

/* From the first character that is not space, for recognising a format. */
Span json_visible(Span text);

#endif
