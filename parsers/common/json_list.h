/* parsers/common/json_list.h: streams a file that is, or holds, one long JSON list. */
#ifndef PARSERS_COMMON_JSON_LIST_H
#define PARSERS_COMMON_JSON_LIST_H

#include "base/json.h"
#include "parsers/api/sink.h"

/* What is not JSON is a problem, and reading goes on at the next item. json_line() serves the
 * visitor. */
void json_list_read(Sink *sink, const SourceFile *file, JsonReader *reader, JsonVisitor visitor);

#endif
