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
