/*
 * Joins the run of a TaskVine or Work Queue manager with Parsl's. Neither log has the other's ids,
 * but Parsl hands tries over in the order that it launches them, under their function's name.
 */
#include "parsers/parsl/parsl.h"

typedef struct {
    ParslTask *task;
    ParslTry *try;
} Launch;

/* One of the executor's tasks. */
typedef struct {
    int64_t id;
    Ident ident, category;
    Span command;
    int32_t attempts;
    bool is_users;
    Launch launch;  /* if it is known which that is */
    int32_t before; /* how many attempts its Parsl task had made by then */
} Handed;

typedef struct {
    ParslRun *run;
    const Source *executor;
    HeldRun held;
    ARRAY(Handed) handed; /* by ident */
    ARRAY(Launch) launches;
} Joining;

static void list_handed(Joining *joining)
{
    array_each(event, &joining->held.events) {
        array_reach(&joining->handed, event->task, (Handed){0});

        Handed *handed = &joining->handed.items[event->task];
        if (event->kind == KIND_TASK_DEF)
            *handed = (Handed){event->seq,       event->task,
                               event->data,      held_attr(event, "command"),
                               handed->attempts, span_is_empty(held_attr(event, "role"))};
        else if (kind_step(event->kind) > 0)
            handed->attempts = (int32_t)later(handed->attempts, event->seq);
    }
}

static int by_launch(const void *a, const void *b)
{
    return COMPARE(((const Launch *)a)->try->try.at_ns[STEP_READY],
                   ((const Launch *)b)->try->try.at_ns[STEP_READY]);
}

static int by_id(const void *a, const void *b)
{
    return COMPARE((*(Handed *const *)a)->id, (*(Handed *const *)b)->id);
}

/* Whether an executor's label may be this one's: it is in its path, or no label is. */
static bool may_be_own(const Joining *joining, Span label, bool is_any_in_path)
{
    char *part = xasprintf("/%.*s/", SPAN_ARGS(label));
    bool is_in_path = span_contains(span_of(joining->executor->files.items[0].path), part);

    free(part);
    return is_in_path || (!is_any_in_path && !span_equals(label, PARSL_OWN_EXECUTOR));
}

static void list_launches(Joining *joining)
{
    for (int is_any_in_path = 1; is_any_in_path >= 0 && joining->launches.count == 0;
         is_any_in_path--) {
        array_each(task, &joining->run->tasks) {
            array_each(try, &task->tries) {
                if (try->attempts == 0 && may_be_own(joining, try->executor, is_any_in_path))
                    array_push(&joining->launches, (Launch){task, try});
            }
        }
    }
    if (joining->launches.count > 0)
        qsort(joining->launches.items, joining->launches.count, sizeof(Launch), by_launch);
}

/* Launches from two threads may have changed places, so the next few are tried for one of its name.
 */
static void match(Joining *joining)
{
    enum {
        LOOKAHEAD = 16
    };
    ARRAY(Handed *) in_order = {0};
    Launch *launches = joining->launches.items;
    size_t next = 0, count = joining->launches.count;

    array_each(handed, &joining->handed) {
        if (handed->is_users && handed->attempts > 0)
            array_push(&in_order, handed);
    }
    if (in_order.count > 0)
        qsort(in_order.items, in_order.count, sizeof(Handed *), by_id);
    for (; next < in_order.count && next < count; next++) {
        Handed *handed = in_order.items[next];
        size_t at = next;

        while (at < count && at < next + LOOKAHEAD &&
               launches[at].task->category != handed->category)
            at++;
        at = at < count && at < next + LOOKAHEAD ? at : next;
        handed->launch = launches[at];
        memmove(launches + next + 1, launches + next, (at - next) * sizeof(Launch));
        handed->launch.try->attempts = handed->attempts;
        handed->launch.task->command = arena_span(&joining->run->arena, handed->command);
        for (const ParslTry *try = handed->launch.task->tries.items; try < handed->launch.try;
             try++)
            handed->before += (int32_t)later(1, try->attempts);
    }
    free(in_order.items);
}

/* To the executor, an app that raised has succeeded. */
static void give_verdict(Sink *sink, const Handed *handed, Event *done)
{
    const ParslTry *own = handed->launch.try;

    if (done->seq == handed->attempts && span_equals(span_of(own->try.outcome), "failed") &&
        span_equals(sink_ident_value(sink, done->data), "succeeded")) {
        done->data = sink_ident(sink, "outcome", span_of("failed"));
        done->peer = own->try.reason;
        done->value = NAN;
    }
}

/* False if it is left out. */
static bool make_own(Joining *joining, Event *event)
{
    Sink *sink = joining->run->sink;
    const Handed *handed = &joining->handed.items[event->task];

    if (event->kind == KIND_ENGINE_START || event->kind == KIND_ENGINE_STOP ||
        event->kind == KIND_SETTING)
        return false;
    if (event->task == 0)
        return true;
    if (handed->launch.task == NULL) {
        char *name = xasprintf("%s %.*s", joining->executor->system,
                               SPAN_ARGS(sink_ident_value(sink, event->task)));

        event->task = sink_ident(sink, "task", span_of(name));
        free(name);
        return true;
    }
    if (event->kind == KIND_ATTEMPT_DONE)
        give_verdict(sink, handed, event);
    if (span_starts_with(kind_label(event->kind), "attempt."))
        event->seq += handed->before;
    else if (event->kind == KIND_TRANSFER && event->ref != NONE)
        event->ref += handed->before;
    event->task = handed->launch.task->ident;
    return event->kind != KIND_TASK_DEF;
}

void parsl_join_executor(ParslRun *run, const Source *executor)
{
    Joining joining = {run, executor};

    beneath_read(executor, run->options, run->sink, &joining.held);
    list_handed(&joining);
    list_launches(&joining);
    match(&joining);
    sink_setting(run->sink, "executor", span_of(executor->system));
    array_each(event, &joining.held.events) {
        if (event->time_ns != NONE)
            run->latest_ns = later(run->latest_ns, event->time_ns + later(0, event->dur_ns));
        if (make_own(&joining, event))
            held_emit(run->sink, event);
    }
    held_run_free(&joining.held);
    free(joining.handed.items);
    free(joining.launches.items);
}
