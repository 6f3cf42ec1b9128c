/* loader/event_json.h: the parts of an event as JSON. */
#ifndef LOADER_EVENT_JSON_H
#define LOADER_EVENT_JSON_H

#include "base/buffer.h"
#include "parsers/api/tuple.h"

/* Each appends an object. */
void event_add_attrs(Buffer *json, const Event *event);
void event_add_pairs(Buffer *json, const Event *event);

/* By the columns of the table `event`, for what a tracer emits. Nulls are left out. */
void event_add_row(Buffer *json, const Event *event);

#endif
