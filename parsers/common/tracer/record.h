/* parsers/common/tracer/record.h: one step of a trace, whatever its format. */
#ifndef PARSERS_COMMON_TRACER_RECORD_H
#define PARSERS_COMMON_TRACER_RECORD_H

#include "parsers/api/tuple.h"

/* At one instant, the steps of a message count in this order. */
typedef enum {
    RECORD_SEND,
    RECORD_OFFER, /* a send that nothing need receive */
    RECORD_RELAY, /* a receive, and then an offer */
    RECORD_RECEIVE,
    RECORD_START,
    RECORD_END,
    RECORD_SLICE, /* a start whose duration is known */
    RECORD_MARK,
    RECORD_COUNTER,
} RecordType;

/* A thread, a core or the like. The parser numbers them from 1. */
typedef int32_t Lane;

typedef struct {
    RecordType type;
    Lane lane;
    int64_t time_ns;
    union {
        int64_t dur_ns; /* of a slice */
        int64_t key;    /* of a message */
        double value;   /* of a counter */
    };
    Ident name; /* a receive's is used if its send has none */
    union {
        Ident group; /* its operator or category, or a counter's process */
        Lane scope;  /* a message's halves have the same key and scope */
    };
    Lane receiver; /* of a send, or 0 for any */
    uint32_t order;
    Place place;

    /* Of an MPI message. */
    int32_t partner; /* 1 more than the other rank */
    int32_t tag;
    union {
        int64_t bytes;
        int64_t arguments; /* of any other record: see arguments.h */
    };
} Record;

#endif
