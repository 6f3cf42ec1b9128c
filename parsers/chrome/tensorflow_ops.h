/*
 * parsers/chrome/tensorflow_ops.h: what TensorFlow's timelines add to Chrome's format. An op names
 * the ops that feed it, and each of those is a message from the producer's end to the op's start.
 */
#ifndef PARSERS_CHROME_TENSORFLOW_OPS_H
#define PARSERS_CHROME_TENSORFLOW_OPS_H

#include "base/json.h"
#include "parsers/common/tracer/lanes.h"
#include "parsers/common/tracer/tracer.h"

typedef struct {
    Record slice;
    int32_t node;
    bool is_input, is_control; /* else it is the op itself */
} OpUse;

/* Zeroed is empty. */
typedef struct {
    Dict nodes;
    ARRAY(OpUse) uses;
} Ops;

bool ops_is_op(const Json *event);

/* Names the slice after the op, and remembers its inputs. */
void ops_add(Ops *ops, Tracer *tracer, const Json *event, Record *slice);

/* Adds the messages, marks the processes that only repeat others, and frees all. */
void ops_finish(Ops *ops, Lanes *lanes, Tracer *tracer);

#endif
