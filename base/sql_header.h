/* base/sql_header.h: the YAML at the top of a SQL file, in comments between two lines of "-- ---".
 */
#ifndef BASE_SQL_HEADER_H
#define BASE_SQL_HEADER_H

#include "base/yaml_file.h"

/*
 * Calls `read` for each key of the header, if the text has one. Set the first fields of `file`. If
 * `body` is not null, it becomes the text after the header.
 */
bool sql_header_read(YamlFile *file, Span text, YamlMemberReader *read, void *context, Span *body);

#endif
