/* report/yaml_json.h: passes YAML on to the page, which reads JSON. Every scalar becomes text. */
#ifndef REPORT_YAML_JSON_H
#define REPORT_YAML_JSON_H

#include "base/buffer.h"
#include "base/yaml_file.h"

/* Appends a node as JSON. Fails if it is too deep or too large, as aliases can make it. */
bool yaml_add_json(Buffer *out, YamlFile *file, const yaml_node_t *node);

#endif
