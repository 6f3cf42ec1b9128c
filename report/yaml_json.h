/* report/yaml_json.h: passes YAML on to the page, which reads JSON. Every scalar becomes text. */
#ifndef REPORT_YAML_JSON_H
#define REPORT_YAML_JSON_H

#include <yaml.h>

#include "base/buffer.h"
#include "base/error.h"

/* False if it is too deep or too large, as aliases can make it. */
bool yaml_add_json(Buffer *out, yaml_document_t *document, const yaml_node_t *node);

/* A whole file. The error names the path and the line. */
bool yaml_text_add_json(Buffer *out, const char *path, Span text, Error *error);

#endif
