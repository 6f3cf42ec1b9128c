#include "report/yaml_json.h"

#include "base/text.h"

#define DEEPEST_NODE 8
#define LONGEST_JSON ((size_t)1 << 20)

static bool add_node(Buffer *out, yaml_document_t *document, const yaml_node_t *node, int depth)
{
    bool ok = depth < DEEPEST_NODE && out->length < LONGEST_JSON;

    if (node->type == YAML_SCALAR_NODE) {
        text_add_json(out, (Span){(const char *)node->data.scalar.value, node->data.scalar.length});
    } else if (node->type == YAML_SEQUENCE_NODE) {
        const int *first = node->data.sequence.items.start;

        buffer_add_char(out, '[');
        for (const int *item = first; ok && item < node->data.sequence.items.top; item++) {
            buffer_add(out, item == first ? "" : ",");
            ok = add_node(out, document, yaml_document_get_node(document, *item), depth + 1);
        }
        buffer_add_char(out, ']');
    } else {
        const yaml_node_pair_t *first = node->data.mapping.pairs.start;

        buffer_add_char(out, '{');
        for (const yaml_node_pair_t *pair = first; ok && pair < node->data.mapping.pairs.top;
             pair++) {
            const yaml_node_t *key = yaml_document_get_node(document, pair->key);

            buffer_add(out, pair == first ? "" : ",");
            ok = key->type == YAML_SCALAR_NODE && add_node(out, document, key, depth + 1);
            buffer_add_char(out, ':');
            ok = ok &&
                 add_node(out, document, yaml_document_get_node(document, pair->value), depth + 1);
        }
        buffer_add_char(out, '}');
    }
    return ok;
}

bool yaml_add_json(Buffer *out, yaml_document_t *document, const yaml_node_t *node)
{
    return add_node(out, document, node, 0);
}

bool yaml_text_add_json(Buffer *out, const char *path, Span text, Error *error)
{
    Buffer clean = {0};
    yaml_document_t document;
    yaml_parser_t parser;

    text_add_clean(&clean, text);
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)buffer_text(&clean), clean.length);

    bool ok =
        yaml_parser_load(&parser, &document) || fail(error, "%s:%zu: it is not YAML: %s", path,
                                                     parser.problem_mark.line + 1, parser.problem);
    if (ok) {
        const yaml_node_t *top = yaml_document_get_root_node(&document);

        ok =
            (top != NULL && top->type == YAML_MAPPING_NODE && yaml_add_json(out, &document, top)) ||
            fail(error, "%s:1: expected keys with plain values and lists", path);
        yaml_document_delete(&document);
    }
    yaml_parser_delete(&parser);
    buffer_free(&clean);
    return ok;
}
