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
