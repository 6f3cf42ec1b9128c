#include "base/yaml_file.h"

#include <stdarg.h>

#define DEEPEST_YAML 50

/* libyaml takes quadratic time on deep nesting, so that is looked for first. */
static bool check_depth(YamlFile *file, Span text)
{
    yaml_parser_t parser;
    yaml_event_t event;
    int depth = 0;
    bool ok = true, has_more = true;

    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text.data, text.length);
    while (ok && has_more && yaml_parser_parse(&parser, &event)) {
        depth += event.type == YAML_SEQUENCE_START_EVENT || event.type == YAML_MAPPING_START_EVENT;
        depth -= event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT;
        has_more = event.type != YAML_STREAM_END_EVENT;
        ok = depth <= DEEPEST_YAML ||
             fail(file->error, "%s:%zu: it nests deeper than the limit of %d", file->path,
                  event.start_mark.line + 1, DEEPEST_YAML);
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return ok;
}

bool yaml_open(YamlFile *file, Span text, const char *what)
{
    yaml_parser_t parser;

    if (span_is_empty(text))
        text = span_of("");
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text.data, text.length);

    bool ok =
        check_depth(file, text) && (yaml_parser_load(&parser, &file->document) ||
                                    fail(file->error, "%s:%zu: %s is not YAML: %s", file->path,
                                         parser.problem_mark.line + 1, what, parser.problem));
    yaml_parser_delete(&parser);
    return ok;
}

void yaml_close(YamlFile *file)
{
    yaml_document_delete(&file->document);
}

const yaml_node_t *yaml_top(YamlFile *file)
{
    return yaml_document_get_root_node(&file->document);
}

const yaml_node_t *yaml_node(YamlFile *file, int index)
{
    return yaml_document_get_node(&file->document, index);
}

int yaml_line(const yaml_node_t *node)
{
    return node ? (int)node->start_mark.line + 1 : 1;
}

void yaml_describe_mistake(YamlFile *file, const yaml_node_t *node, const char *format, ...)
{
    char cause[1024];
    va_list args;

    va_start(args, format);
    vsnprintf(cause, sizeof(cause), format, args);
    va_end(args);
    error_set(file->error, "%s:%d: %s", file->path, yaml_line(node), cause);
}

bool yaml_reject_key(YamlFile *file, const yaml_node_t *key, const char *known)
{
    yaml_describe_mistake(file, key, "unknown key \"%s\"", (const char *)key->data.scalar.value);
    error_hint(file->error, "the keys here are %s; inside { }, quote text that has a comma", known);
    return false;
}

bool yaml_read_text(YamlFile *file, const yaml_node_t *node, const char **text)
{
    if (node->type != YAML_SCALAR_NODE)
        return yaml_reject(file, node, "expected a single value here");

    Span value = {(const char *)node->data.scalar.value, node->data.scalar.length};
    span_drop(&value, "\n");
    *text = arena_copy(file->arena, value);
    return true;
}

bool yaml_read_words(YamlFile *file, const yaml_node_t *node, Words *words)
{
    bool is_list = node->type == YAML_SEQUENCE_NODE;
    const int *items = is_list ? node->data.sequence.items.start : NULL;

    if (node->type == YAML_MAPPING_NODE)
        return yaml_reject(file, node, "expected a list here, such as [a, b], and not { }");
    for (ptrdiff_t i = 0; i < (is_list ? node->data.sequence.items.top - items : 1); i++) {
        const char *word = NULL;

        if (!yaml_read_text(file, is_list ? yaml_node(file, items[i]) : node, &word))
            return false;
        array_push(words, word);
    }
    return true;
}

bool yaml_read_list(YamlFile *file, const yaml_node_t *node, YamlItemReader *read, void *context)
{
    if (node->type != YAML_SEQUENCE_NODE)
        return yaml_reject(file, node, "expected a list here, with a - before each item");
    for (const int *item = node->data.sequence.items.start; item < node->data.sequence.items.top;
         item++) {
        if (!read(context, yaml_node(file, *item)))
            return false;
    }
    return true;
}

bool yaml_read_mapping(YamlFile *file, const yaml_node_t *node, YamlMemberReader *read,
                       void *context)
{
    if (node == NULL || node->type != YAML_MAPPING_NODE)
        return yaml_reject(file, node, "expected keys with values here, such as {key: value}");
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key_node = yaml_node(file, pair->key);
        const char *key = NULL;

        if (!yaml_read_text(file, key_node, &key) ||
            !read(context, key_node, key, yaml_node(file, pair->value)))
            return false;
    }
    return true;
}
