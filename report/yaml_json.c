#include "report/yaml_json.h"

#include "base/json_writer.h"

#define DEEPEST_NODE 8
#define LONGEST_JSON ((size_t)1 << 20)

typedef struct {
    YamlFile *file;
    Buffer *out;
    JsonWriter *json;
    int depth;
} Converter;

static bool put_node(Converter *converter, const char *key, const yaml_node_t *node);

static bool put_item(void *converter, const yaml_node_t *item)
{
    return put_node(converter, NULL, item);
}

static bool put_member(void *converter, const yaml_node_t *key_node, const char *key,
                       const yaml_node_t *value)
{
    (void)key_node;
    return put_node(converter, key, value);
}

static bool put_node(Converter *converter, const char *key, const yaml_node_t *node)
{
    JsonWriter *json = converter->json;
    bool ok = true;

    if (converter->depth == DEEPEST_NODE || converter->out->length > LONGEST_JSON)
        return yaml_reject(converter->file, node, "too deep or too large");
    converter->depth++;
    if (node->type == YAML_SCALAR_NODE) {
        json_put_span(json, key,
                      (Span){(const char *)node->data.scalar.value, node->data.scalar.length});
    } else if (node->type == YAML_SEQUENCE_NODE) {
        json_open_array(json, key);
        ok = yaml_read_list(converter->file, node, put_item, converter);
        json_close_array(json);
    } else {
        json_open_object(json, key);
        ok = yaml_read_mapping(converter->file, node, put_member, converter);
        json_close_object(json);
    }
    converter->depth--;
    return ok;
}

bool yaml_add_json(Buffer *out, YamlFile *file, const yaml_node_t *node)
{
    Converter converter = {.file = file, .out = out, .json = json_writer_new(out)};
    bool ok = put_node(&converter, NULL, node);

    json_writer_free(converter.json);
    return ok;
}
