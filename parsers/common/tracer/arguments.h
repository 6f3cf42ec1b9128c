/*
 * parsers/common/tracer/arguments.h: the values that a trace gives with a record. They wait here,
 * on disk once they are many, while the records are sorted.
 */
#ifndef PARSERS_COMMON_TRACER_ARGUMENTS_H
#define PARSERS_COMMON_TRACER_ARGUMENTS_H

#include "input/spill.h"
#include "parsers/api/sink.h"

/* Zeroed is empty. */
typedef struct {
    SPILLING(uint64_t) words;
    Buffer pending;
} Arguments;

/* Adds a value to the list that is being made. A `text` is stored as a number if `is_number`. */
void arguments_add(Arguments *arguments, Span key, Span text, bool is_number);

/* Ends the list, and gives a handle for Record.arguments. It is 0 if the list is empty. */
int64_t arguments_close(Arguments *arguments);

/* Makes a list the attributes of the sink's next event. */
void arguments_give(Arguments *arguments, int64_t handle, Sink *sink);

void arguments_free(Arguments *arguments);

#endif
