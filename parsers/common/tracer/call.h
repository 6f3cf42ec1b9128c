/* parsers/common/tracer/call.h: a call of a trace that is being reduced. */
#ifndef PARSERS_COMMON_TRACER_CALL_H
#define PARSERS_COMMON_TRACER_CALL_H

#include "base/clock.h"
#include "parsers/common/tracer/record.h"

typedef struct {
    Record record;
    int64_t serial; /* its record's place in the trace */
    int64_t seq, caller, index;
    int64_t dur_ns, inner_ns;    /* the first is NONE until it is known */
    int64_t outermost_before_ns; /* of its function's total, when it was entered */
    int32_t total, model, branch;
    bool has_left, is_anomaly;
    bool is_kept, is_written;
} Call;

typedef ARRAY(Call) Calls;

static inline int64_t call_exclusive_ns(const Call *call)
{
    return later(0, call->dur_ns - call->inner_ns);
}

#endif
