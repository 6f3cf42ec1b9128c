/* base/yaml_file.h: walks a YAML document, and names the line of each mistake in it. */
#ifndef BASE_YAML_FILE_H
#define BASE_YAML_FILE_H

#include <yaml.h>

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *path;
    Arena *arena; /* owns the texts that are read */
    Error *error;
    yaml_document_t document;
} YamlFile;

/* Set the first fields. `what` is the text's name in an error. If it succeeds, close the file. */
bool yaml_open(YamlFile *file, Span text, const char *what);
void yaml_close(YamlFile *file);

/* Null for an empty document. */
const yaml_node_t *yaml_top(YamlFile *file);
const yaml_node_t *yaml_node(YamlFile *file, int index);
int yaml_line(const yaml_node_t *node);

/* Starts an error at a node's line, and evaluates to false. */
#define yaml_reject(...) (yaml_describe_mistake(__VA_ARGS__), false)
void yaml_describe_mistake(YamlFile *file, const yaml_node_t *node, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* The same for a key that is not among the `known`, which are listed for a person. */
bool yaml_reject_key(YamlFile *file, const yaml_node_t *key, const char *known);

bool yaml_read_text(YamlFile *file, const yaml_node_t *node, const char **text);

/* A single value is taken for a list of one. */
bool yaml_read_words(YamlFile *file, const yaml_node_t *node, Words *words);

typedef bool YamlItemReader(void *context, const yaml_node_t *item);
bool yaml_read_list(YamlFile *file, const yaml_node_t *node, YamlItemReader *read, void *context);

typedef bool YamlMemberReader(void *context, const yaml_node_t *key_node, const char *key,
                              const yaml_node_t *value);
bool yaml_read_mapping(YamlFile *file, const yaml_node_t *node, YamlMemberReader *read,
                       void *context);

#endif
