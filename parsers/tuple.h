/* parsers/tuple.h: the two things that every log becomes, events and idents. */
#ifndef PARSERS_TUPLE_H
#define PARSERS_TUPLE_H

#include <math.h>

#include "base/span.h"

/* What an event means. docs/vocabulary.md defines each; the enum event_kind lists the same. */
#define EVENT_KINDS(X)                        \
    X(ENGINE_START, "engine.start")           \
    X(ENGINE_STOP, "engine.stop")             \
    X(JOB, "job")                             \
    X(STAGE_DEF, "stage.def")                 \
    X(STAGE_RUN, "stage.run")                 \
    X(STAGE_EDGE, "stage.edge")               \
    X(TASK_DEF, "task.def")                   \
    X(TASK_EDGE, "task.edge")                 \
    X(TASK_READS, "task.reads")               \
    X(TASK_WRITES, "task.writes")             \
    X(TASK_RUNS, "task.runs")                 \
    X(ATTEMPT_PREPARE, "attempt.prepare")     \
    X(ATTEMPT_READY, "attempt.ready")         \
    X(ATTEMPT_DISPATCH, "attempt.dispatch")   \
    X(ATTEMPT_START, "attempt.start")         \
    X(ATTEMPT_REQUEUE, "attempt.requeue")     \
    X(ATTEMPT_END, "attempt.end")             \
    X(ATTEMPT_ABORT, "attempt.abort")         \
    X(ATTEMPT_REPORTED, "attempt.reported")   \
    X(ATTEMPT_COLLECTED, "attempt.collected") \
    X(ATTEMPT_DONE, "attempt.done")           \
    X(ATTEMPT_INFO, "attempt.info")           \
    X(ATTEMPT_USAGE, "attempt.usage")         \
    X(ATTEMPT_STEP, "attempt.step")           \
    X(WORKER_DEF, "worker.def")               \
    X(WORKER_JOIN, "worker.join")             \
    X(WORKER_LEAVE, "worker.leave")           \
    X(FILE_DEF, "file.def")                   \
    X(REPLICA, "replica")                     \
    X(TRANSFER, "transfer")                   \
    X(TRACE, "trace")                         \
    X(SPAN, "span")                           \
    X(MARK, "mark")                           \
    X(MESSAGE, "message")                     \
    X(SEND, "send")                           \
    X(RECEIVE, "receive")                     \
    X(COUNTER, "counter")                     \
    X(SPAN_KEPT, "span.kept")                 \
    X(SPAN_MODEL, "span.model")               \
    X(SPAN_TOTAL, "span.total")               \
    X(COUNTER_TOTAL, "counter.total")         \
    X(LINK, "link")                           \
    X(SETTING, "setting")                     \
    X(NOTE, "note")

typedef enum {
    KIND_NONE,
#define X(symbol, label) KIND_##symbol,
    EVENT_KINDS(X)
#undef X
} Kind;

/* "attempt.ready" and so on. Empty for KIND_NONE. */
Span kind_label(Kind kind);

/* KIND_NONE if no kind has that label. */
Kind kind_labelled(Span label);

/* Whether an event of that kind must have a time. */
bool kind_is_timed(Kind kind);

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
