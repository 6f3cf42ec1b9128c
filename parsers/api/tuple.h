/* parsers/api/tuple.h: the two things that every log becomes, events and idents. */
#ifndef PARSERS_API_TUPLE_H
#define PARSERS_API_TUPLE_H

#include <math.h>

#include "base/span.h"

/* What an event of some kind must have. */
typedef enum {
    IS_TIMED = 1,
    OF_TASK = 2,
    OF_STAGE = 4,
    OF_WORKER = 8,
    OF_KEY = 16, /* and a value for that key */
} KindTrait;

/*
 * What an event means. docs/vocabulary.md defines each, and the enum event_kind has the same. Their
 * order means nothing.
 */
#define EVENT_KINDS(X)                                            \
    X(ENGINE_START, "engine.start", IS_TIMED)                     \
    X(ENGINE_STOP, "engine.stop", IS_TIMED)                       \
    X(JOB, "job", IS_TIMED)                                       \
    X(STAGE_DEF, "stage.def", OF_STAGE)                           \
    X(STAGE_RUN, "stage.run", IS_TIMED | OF_STAGE)                \
    X(STAGE_EDGE, "stage.edge", OF_STAGE)                         \
    X(TASK_DEF, "task.def", OF_TASK)                              \
    X(TASK_EDGE, "task.edge", OF_TASK)                            \
    X(TASK_READS, "task.reads", OF_TASK)                          \
    X(TASK_WRITES, "task.writes", OF_TASK)                        \
    X(TASK_RUNS, "task.runs", 0)                                  \
    X(ATTEMPT_PREPARE, "attempt.prepare", IS_TIMED | OF_TASK)     \
    X(ATTEMPT_READY, "attempt.ready", IS_TIMED | OF_TASK)         \
    X(ATTEMPT_DISPATCH, "attempt.dispatch", IS_TIMED | OF_TASK)   \
    X(ATTEMPT_START, "attempt.start", IS_TIMED | OF_TASK)         \
    X(ATTEMPT_REQUEUE, "attempt.requeue", IS_TIMED | OF_TASK)     \
    X(ATTEMPT_END, "attempt.end", IS_TIMED | OF_TASK)             \
    X(ATTEMPT_ABORT, "attempt.abort", IS_TIMED | OF_TASK)         \
    X(ATTEMPT_REPORTED, "attempt.reported", IS_TIMED | OF_TASK)   \
    X(ATTEMPT_COLLECTED, "attempt.collected", IS_TIMED | OF_TASK) \
    X(ATTEMPT_DONE, "attempt.done", IS_TIMED | OF_TASK)           \
    X(ATTEMPT_INFO, "attempt.info", OF_TASK)                      \
    X(ATTEMPT_USAGE, "attempt.usage", OF_TASK)                    \
    X(ATTEMPT_STEP, "attempt.step", IS_TIMED | OF_TASK)           \
    X(WORKER_DEF, "worker.def", OF_WORKER)                        \
    X(WORKER_JOIN, "worker.join", IS_TIMED | OF_WORKER)           \
    X(WORKER_LEAVE, "worker.leave", IS_TIMED | OF_WORKER)         \
    X(FILE_DEF, "file.def", 0)                                    \
    X(REPLICA, "replica", IS_TIMED | OF_WORKER)                   \
    X(TRANSFER, "transfer", IS_TIMED)                             \
    X(TRACE, "trace", IS_TIMED)                                   \
    X(SPAN, "span", IS_TIMED)                                     \
    X(MARK, "mark", IS_TIMED)                                     \
    X(MESSAGE, "message", IS_TIMED)                               \
    X(SEND, "send", IS_TIMED)                                     \
    X(RECEIVE, "receive", IS_TIMED)                               \
    X(COUNTER, "counter", IS_TIMED)                               \
    X(SPAN_KEPT, "span.kept", IS_TIMED)                           \
    X(SPAN_MODEL, "span.model", 0)                                \
    X(SPAN_PATH, "span.path", 0)                                  \
    X(SPAN_TOTAL, "span.total", 0)                                \
    X(PATH_TOTAL, "path.total", 0)                                \
    X(COUNTER_TOTAL, "counter.total", 0)                          \
    X(COLLECTOR, "collector", 0)                                  \
    X(LINK, "link", 0)                                            \
    X(SETTING, "setting", OF_KEY)                                 \
    X(NOTE, "note", OF_KEY)

typedef enum {
    KIND_NONE,
#define X(symbol, label, traits) KIND_##symbol,
    EVENT_KINDS(X)
#undef X
    KIND_COUNT
} Kind;

/* "attempt.ready" and so on. Empty for KIND_NONE. */
Span kind_label(Kind kind);

/* KIND_NONE if no kind has that label. */
Kind kind_labelled(Span label);

bool kind_has(Kind kind, KindTrait trait);

/* Its place among the steps of an attempt's life, from 1. 0 if it is no such step. */
int kind_step(Kind kind);

/* An entry of the run's dictionary, from sink_ident(). 0 is none. */
typedef int32_t Ident;

/* An unknown time or number. An unknown `value` is NAN. */
#define NONE INT64_MIN

/* Where in the logs something stands. Zeroed is nowhere in particular. */
typedef struct {
    Ident file;
    int32_t line;
} Place;

typedef struct {
    Span key;
    Span text; /* if `number` is NAN */
    double number;
} Attr;

typedef struct {
    Span key, value;
    bool is_quoted;
} Pair;

typedef struct {
    Span name;
    Kind kind;
    int64_t time_ns;
    int64_t dur_ns;
    Ident task, worker, data, peer;
    int64_t seq;
    int64_t ref;
    double value;
    int32_t path;    /* of a call: the seq of its span.path, or 0 */
    int64_t slot;    /* see feed.h; 0 for a fact about the whole run */
    bool is_settled; /* set by the sink: a resumed parse will neither repeat nor revise it */
    const Attr *attrs;
    size_t attr_count;
    const Pair *pairs; /* of the NetLogger line that it is, as clean text; null if it is none */
    size_t pair_count;
    Place place;
} Event;

/* An event with nothing else known. `time_ns` is NONE for a timeless fact. */
static inline Event event_named(Span name, Kind kind, int64_t time_ns, Place place)
{
    return (Event){.name = name,
                   .kind = kind,
                   .time_ns = time_ns,
                   .dur_ns = NONE,
                   .seq = NONE,
                   .ref = NONE,
                   .value = NAN,
                   .place = place};
}

static inline Event event_new(const char *name, Kind kind, int64_t time_ns, Place place)
{
    return event_named(span_of(name), kind, time_ns, place);
}

/* For a `value` that is a whole number or NONE. */
static inline double value_of(int64_t number)
{
    return number == NONE ? NAN : (double)number;
}

#endif
