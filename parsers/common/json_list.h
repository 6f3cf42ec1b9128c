/* parsers/common/json_list.h: streams a file that is, or holds, one long JSON list. */
#ifndef PARSERS_COMMON_JSON_LIST_H
#define PARSERS_COMMON_JSON_LIST_H

#include "base/json.h"
#include "parsers/api/sink.h"
#include "parsers/common/json_mender.h"

/* What is not JSON is a problem, and reading goes on at the next item. json_line() serves the
 * visitor. */
void json_list_read(Sink *sink, const SourceFile *file, JsonReader *reader, JsonVisitor visitor);

/* The same in steps, for a file that grows. Zeroed is its start. */
typedef struct {
    JsonMender mender;
    Span rest;
    bool has_begun;
} JsonList;

/* Reads what the file has gained. The reader must have been started. */
void json_list_read_on(Sink *sink, const SourceFile *file, JsonReader *reader, JsonList *list);

/* Says so if the file stops short where the reader now is. */
void json_list_check_end(Sink *sink, const SourceFile *file, const JsonReader *reader);

void json_list_free(JsonList *list);

#endif
