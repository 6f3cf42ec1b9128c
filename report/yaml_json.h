/* report/yaml_json.h: passes YAML on to the page, which reads JSON. Every scalar becomes text. */
#ifndef REPORT_YAML_JSON_H
#define REPORT_YAML_JSON_H

#include "base/buffer.h"
#include "base/yaml_file.h"

/* False if it is too deep or too large, as aliases can make it. */
bool yaml_add_json(Buffer *out, YamlFile *file, const yaml_node_t *node);

/* A whole file. The error names the path and the line. */
bool yaml_text_add_json(Buffer *out, const char *path, Span text, Error *error);

#endif
