#include "parsers/api/tuple.h"

#include "base/alloc.h"

Span kind_label(Kind kind)
{
    static const Span labels[] = {{"", 0},
#define X(symbol, label, traits) {label, sizeof(label) - 1},
                                  EVENT_KINDS(X)
#undef X
    };

    return labels[kind];
}

Kind kind_labelled(Span label)
{
    for (Kind kind = KIND_NONE + 1; kind < KIND_COUNT; kind++) {
        if (span_same(label, kind_label(kind)))
            return kind;
    }
    return KIND_NONE;
}

bool kind_has(Kind kind, KindTrait trait)
{
    static const int all_traits[] = {0,
#define X(symbol, label, traits) traits,
                                     EVENT_KINDS(X)
#undef X
    };

    return (all_traits[kind] & (int)trait) != 0;
}

int kind_step(Kind kind)
{
    static const Kind life[] = {KIND_ATTEMPT_PREPARE, KIND_ATTEMPT_READY,    KIND_ATTEMPT_DISPATCH,
                                KIND_ATTEMPT_START,   KIND_ATTEMPT_REQUEUE,  KIND_ATTEMPT_END,
                                KIND_ATTEMPT_ABORT,   KIND_ATTEMPT_REPORTED, KIND_ATTEMPT_COLLECTED,
                                KIND_ATTEMPT_DONE};

    for (size_t i = 0; i < LENGTH(life); i++) {
        if (life[i] == kind)
            return (int)i + 1;
    }
    return 0;
}
