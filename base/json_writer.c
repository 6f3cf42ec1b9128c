#include "base/json_writer.h"

#include <yajl/yajl_gen.h>

#include "base/text.h"

struct JsonWriter {
    yajl_gen generator;
    Buffer clean; /* the string that is being written */
};

static void append(void *out, const char *bytes, size_t count)
{
    buffer_add_bytes(out, bytes, count);
}

JsonWriter *json_writer_new(Buffer *out)
{
    JsonWriter *json = xcalloc(1, sizeof(*json));

    json->generator = yajl_gen_alloc(NULL);
    yajl_gen_config(json->generator, yajl_gen_print_callback, append, out);
    return json;
}

void json_writer_free(JsonWriter *json)
{
    yajl_gen_free(json->generator);
    buffer_free(&json->clean);
    free(json);
}

static void put_string(JsonWriter *json, Span text)
{
    json->clean.length = 0;
    text_add_clean(&json->clean, text);
    yajl_gen_string(json->generator, (const uint8_t *)buffer_text(&json->clean),
                    json->clean.length);
}

static void put_key(JsonWriter *json, const char *key)
{
    if (key != NULL)
        put_string(json, span_of(key));
}

void json_open_object(JsonWriter *json, const char *key)
{
    put_key(json, key);
    yajl_gen_map_open(json->generator);
}

void json_open_array(JsonWriter *json, const char *key)
{
    put_key(json, key);
    yajl_gen_array_open(json->generator);
}

void json_put_text(JsonWriter *json, const char *key, const char *text)
{
    put_key(json, key);
    if (text == NULL)
        yajl_gen_null(json->generator);
    else
        put_string(json, span_of(text));
}

void json_put_span(JsonWriter *json, const char *key, Span text)
{
    put_key(json, key);
    put_string(json, text);
}

void json_put_words(JsonWriter *json, const char *key, const char *const *words, size_t count)
{
    json_open_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_put_text(json, NULL, words[i]);
    json_close_array(json);
}

void json_put_int(JsonWriter *json, const char *key, int64_t number)
{
    put_key(json, key);
    yajl_gen_integer(json->generator, number);
}

void json_put_bool(JsonWriter *json, const char *key, bool is_true)
{
    put_key(json, key);
    yajl_gen_bool(json->generator, is_true);
}

/* yajl copies the text of a number as it stands, which serves for any value. */
void json_put_json(JsonWriter *json, const char *key, Span value)
{
    put_key(json, key);
    yajl_gen_number(json->generator, value.data, value.length);
}

void json_close_object(JsonWriter *json)
{
    yajl_gen_map_close(json->generator);
}

void json_close_array(JsonWriter *json)
{
    yajl_gen_array_close(json->generator);
}

void json_put_value(JsonWriter *json, const char *key, const Json *value)
{
    bool is_object = value->type == JSON_OBJECT;

    if (value->type == JSON_TEXT) {
        json_put_span(json, key, value->text);
    } else if (value->type < JSON_ARRAY) {
        json_put_json(json, key, value->type == JSON_NULL ? span_of("null") : value->text);
    } else {
        (is_object ? json_open_object : json_open_array)(json, key);
        json_each(item, value) {
            char *own_key = is_object ? xstrndup(item->key.data, item->key.length) : NULL;

            json_put_value(json, own_key, item);
            free(own_key);
        }
        (is_object ? json_close_object : json_close_array)(json);
    }
}
