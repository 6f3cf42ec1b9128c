#include "report/yaml_json.h"

#include "base/text.h"

#define DEEPEST_NODE 8
#define LONGEST_JSON ((size_t)1 << 20)

static bool add_node(Buffer *out, YamlFile *file, const yaml_node_t *node, int depth)
{
    bool ok = depth < DEEPEST_NODE && out->length < LONGEST_JSON;

    if (node->type == YAML_SCALAR_NODE) {
        text_add_json(out, (Span){(const char *)node->data.scalar.value, node->data.scalar.length});
    } else if (node->type == YAML_SEQUENCE_NODE) {
        const int *first = node->data.sequence.items.start;

        buffer_add_char(out, '[');
        for (const int *item = first; ok && item < node->data.sequence.items.top; item++) {
            buffer_add(out, item == first ? "" : ",");
            ok = add_node(out, file, yaml_node(file, *item), depth + 1);
        }
        buffer_add_char(out, ']');
    } else {
        const yaml_node_pair_t *first = node->data.mapping.pairs.start;

        buffer_add_char(out, '{');
        for (const yaml_node_pair_t *pair = first; ok && pair < node->data.mapping.pairs.top;
             pair++) {
            const yaml_node_t *key = yaml_node(file, pair->key);

            buffer_add(out, pair == first ? "" : ",");
            ok = key->type == YAML_SCALAR_NODE && add_node(out, file, key, depth + 1);
            buffer_add_char(out, ':');
            ok = ok && add_node(out, file, yaml_node(file, pair->value), depth + 1);
        }
        buffer_add_char(out, '}');
    }
    return ok;
}

bool yaml_add_json(Buffer *out, YamlFile *file, const yaml_node_t *node)
{
    return add_node(out, file, node, 0);
}

bool yaml_text_add_json(Buffer *out, const char *path, Span text, Error *error)
{
    YamlFile file = {path, .error = error};

    if (!yaml_open(&file, text, "it"))
        return false;

    const yaml_node_t *top = yaml_top(&file);
    bool ok = (top != NULL && top->type == YAML_MAPPING_NODE && yaml_add_json(out, &file, top)) ||
              fail(error, "%s:1: expected keys with plain values and lists", path);
    yaml_close(&file);
    return ok;
}
