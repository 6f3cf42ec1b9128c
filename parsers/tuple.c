#include "parsers/tuple.h"

Span kind_label(Kind kind)
{
    static const Span labels[] = {{"", 0},
#define X(symbol, label) {label, sizeof(label) - 1},
                                  EVENT_KINDS(X)
#undef X
    };

    return labels[kind];
}

Kind kind_labelled(Span label)
{
    for (Kind kind = KIND_NONE + 1; kind <= KIND_NOTE; kind++) {
        if (span_same(label, kind_label(kind)))
            return kind;
    }
    return KIND_NONE;
}

bool kind_is_timed(Kind kind)
{
    return (kind >= KIND_ENGINE_START && kind <= KIND_JOB) || kind == KIND_STAGE_RUN ||
           (kind >= KIND_ATTEMPT_PREPARE && kind <= KIND_ATTEMPT_DONE) ||
           kind == KIND_ATTEMPT_STEP || kind == KIND_WORKER_JOIN || kind == KIND_WORKER_LEAVE ||
           (kind >= KIND_REPLICA && kind <= KIND_SPAN_KEPT);
}
