/* base/json_writer.h: writes JSON into a buffer, through yajl's generator. */
#ifndef BASE_JSON_WRITER_H
#define BASE_JSON_WRITER_H

#include "base/buffer.h"
#include "base/json.h"

typedef struct JsonWriter JsonWriter;

/* Appends one value to `out`, which is complete when the writer is freed. */
NEVER_NULL JsonWriter *json_writer_new(Buffer *out);
void json_writer_free(JsonWriter *json);

/*
 * Each of these writes one value. Inside an object, `key` is the member's name. Anywhere else it
 * is null.
 */
void json_open_object(JsonWriter *json, const char *key);
void json_open_array(JsonWriter *json, const char *key);
void json_put_text(JsonWriter *json, const char *key, const char *text); /* null gives null */
void json_put_span(JsonWriter *json, const char *key, Span text);
void json_put_words(JsonWriter *json, const char *key, const char *const *words, size_t count);
void json_put_int(JsonWriter *json, const char *key, int64_t number);
void json_put_bool(JsonWriter *json, const char *key, bool is_true);

void json_put_value(JsonWriter *json, const char *key, const Json *value);

/* A value that is JSON already. */
void json_put_json(JsonWriter *json, const char *key, Span value);

void json_close_object(JsonWriter *json);
void json_close_array(JsonWriter *json);

#endif
