/* Emits an application's jobs, stages, executors, tasks and attempts. */
#include "base/clock.h"
#include "parsers/common/tracer/record.h"
#include "parsers/spark/spark.h"

static int64_t between(int64_t from_ns, int64_t to_ns)
{
    return from_ns == NONE || to_ns == NONE ? NONE : later(0, to_ns - from_ns);
}

static void emit_executor(Application *app, const Executor *executor)
{
    Sink *sink = app->sink;
    Span reason = executor->removed_reason;
    bool was_removed = executor->removed_ns != NONE;
    int64_t joined_ns = executor->added_ns != NONE ? executor->added_ns : executor->seen_ns;
    int64_t left_ns = was_removed ? executor->removed_ns : app->stop_ns;
    Event def = event_new("spark.executor", KIND_WORKER_DEF, NONE, executor->place);
    Event join = event_new("spark.executor.added", KIND_WORKER_JOIN, joined_ns, executor->place);
    Event leave = event_new(was_removed ? "spark.executor.removed" : "runsilo.executor.stop",
                            KIND_WORKER_LEAVE, later(left_ns, joined_ns), executor->place);

    def.worker = join.worker = leave.worker = executor->worker;
    def.data = executor->host;
    def.value = value_of(executor->cores);
    sink_number(sink, span_of("storage_bytes"), value_of(executor->storage_bytes));
    sink_emit(sink, &def);
    sink_emit(sink, &join);

    bool is_planned = !was_removed || span_contains(reason, "killed by driver") ||
                      span_contains(reason, "ecommission");
    leave.data = sink_ident(sink, "reason",
                            span_of(span_contains(reason, "idle") ? "idle"
                                    : is_planned                  ? "released"
                                                                  : "lost"));
    leave.peer = span_is_empty(reason) ? 0 : sink_ident(sink, "reason", reason);
    if (left_ns != NONE)
        sink_emit(sink, &leave);
}

static void emit_stage_run(Application *app, const StageRun *run)
{
    Event event = event_new("spark.stage.attempt", KIND_STAGE_RUN, run->submitted_ns, run->place);
    const char *outcome = run->failure.data ? "failed" : "succeeded";

    event.data = application_stage(app, "stage", run->id);
    event.peer = run->completed_ns == NONE ? 0 : sink_ident(app->sink, "outcome", span_of(outcome));
    event.seq = earlier(run->attempt, INT32_MAX - 1) + 1;
    event.dur_ns = between(run->submitted_ns, run->completed_ns);
    event.value = value_of(run->tasks);
    sink_text_if_any(app->sink, "detail", run->failure);
    sink_number(app->sink, span_of("peak_heap_bytes"), value_of(run->peak_heap_bytes));
    sink_emit(app->sink, &event);
}

static void emit_job(Application *app, const SparkJob *job)
{
    Event event = event_new("spark.job", KIND_JOB, job->submitted_ns, job->place);
    const char *outcome = span_equals(job->result, "JobSucceeded") ? "succeeded"
                          : job->was_replanned                     ? "cancelled"
                                                                   : "failed";

    event.seq = job->id;
    event.dur_ns = between(job->submitted_ns, job->completed_ns);
    event.peer =
        span_is_empty(job->result) ? 0 : sink_ident(app->sink, "outcome", span_of(outcome));
    sink_text_if_any(app->sink, "stages", job->stages);
    sink_emit(app->sink, &event);
}

static const char *outcome_of(Span reason)
{
    return span_equals(reason, "Success") ? "succeeded"
           : span_equals(reason, "TaskKilled") || span_equals(reason, "TaskCommitDenied")
               ? "cancelled"
           : span_equals(reason, "ExecutorLostFailure") ? "lost"
                                                        : "failed";
}

static void emit_step(Application *app, Event event, const char *name, Kind kind, int64_t time_ns)
{
    event.name = span_of(name);
    event.kind = kind;
    event.time_ns = time_ns;
    sink_emit(app->sink, &event);
}

static void emit_end(Application *app, const TaskRun *run, Event event)
{
    Sink *sink = app->sink;
    bool has_metrics = false;

    event.place = run->end_place;
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        Span key = span_of(spark_metrics[i].key);

        has_metrics |= run->metrics[i] != NONE;
        sink_number(sink, key, value_of(run->metrics[i]) / (span_ends_with(key, "_s") ? 1e9 : 1));
    }
    if (has_metrics)
        emit_step(app, event, "spark.task.metrics", KIND_ATTEMPT_USAGE, NONE);

    Event fetch = event;
    int64_t ended_ns = run->fetch_ns != NONE ? run->fetch_ns : run->finish_ns;
    fetch.dur_ns = run->finish_ns - ended_ns;
    if (!run->has_lost_end)
        emit_step(app, fetch, "spark.task.result", KIND_ATTEMPT_REPORTED, ended_ns);
    event.data = sink_ident(sink, "outcome", span_of(outcome_of(run->reason)));
    event.peer = span_equals(run->reason, "Success") ? 0 : sink_ident(sink, "reason", run->reason);
    emit_step(app, event, "spark.task.end", KIND_ATTEMPT_DONE, run->finish_ns);
}

/* NAN for the usual one core. */
static double cores_in(const Application *app, const StageRun *stage)
{
    double own = (size_t)stage->profile < app->profile_cores.count
                     ? app->profile_cores.items[stage->profile]
                     : NAN;
    double cores = isnan(own) ? app->task_cores : own;

    return cores == 1 ? NAN : cores;
}

static void emit_attempt(Application *app, const TaskRun *run, int64_t try, int64_t ready_ns)
{
    Sink *sink = app->sink;
    const StageRun *stage = &app->stage_runs.items[run->stage_run - 1];
    Event event = event_new("", KIND_NONE, NONE, run->start_place);

    event.task = run->task;
    event.seq = try;
    ready_ns = later(ready_ns, stage->submitted_ns);
    sink_number(sink, span_of("cores"), cores_in(app, stage));
    emit_step(app, event, "runsilo.task.ready", KIND_ATTEMPT_READY,
              ready_ns == NONE || run->is_speculative ? run->launch_ns
                                                      : earlier(ready_ns, run->launch_ns));
    sink_number(sink, span_of("task_id"), (double)run->id);
    sink_number(sink, span_of("attempt"), value_of(run->attempt));
    sink_number(sink, span_of("stage_try"), (double)stage->attempt + 1);
    sink_number(sink, span_of("speculative"), run->is_speculative ? 1 : NAN);
    sink_number(sink, span_of("resubmitted"), run->was_resubmitted ? 1 : NAN);
    sink_text_if_any(sink, "detail", run->detail);
    emit_step(app, event, "spark.task.info", KIND_ATTEMPT_INFO, NONE);

    Event launch = event;
    launch.worker = app->executors.items[run->executor - 1].worker;
    emit_step(app, launch, "spark.task.start", KIND_ATTEMPT_DISPATCH, run->launch_ns);
    if (!run->has_lost_end)
        launch.dur_ns =
            between(run->launch_ns, run->fetch_ns != NONE ? run->fetch_ns : run->finish_ns);
    emit_step(app, launch, "spark.task.execution", KIND_ATTEMPT_START, run->launch_ns);
    if (run->finish_ns != NONE)
        emit_end(app, run, event);
}

/* A task's last try gives its state, so a success comes after the copies that raced it. */
static void put_winner_last(TaskRun *runs, size_t count)
{
    for (size_t i = count - 1; i-- > 0;) {
        if (span_equals(runs[count - 1].reason, "Success"))
            return;
        if (span_equals(runs[i].reason, "Success") &&
            runs[i].finish_ns >= runs[count - 1].launch_ns) {
            TaskRun winner = runs[i];

            memmove(runs + i, runs + i + 1, (count - 1 - i) * sizeof(*runs));
            runs[count - 1] = winner;
        }
    }
}

/*
 * Spark drops events when its queue of them is full. A stage that succeeded shows that each of its
 * tasks did, and once the application has ended, no other attempt of a finished stage is running.
 */
static void settle_lost_ends(Application *app, TaskRun *runs, size_t count)
{
    bool has_success = false;

    for (size_t i = 0; i < count; i++)
        has_success |= span_equals(runs[i].reason, "Success");
    for (TaskRun *run = runs + count; run-- > runs;) {
        const StageRun *stage = &app->stage_runs.items[run->stage_run - 1];
        bool is_winner = !has_success && stage->failure.data == NULL;

        if (run->finish_ns != NONE || stage->completed_ns == NONE ||
            (!is_winner && app->stop_ns == NONE))
            continue;
        run->has_lost_end = true;
        run->finish_ns = later(run->launch_ns, stage->completed_ns);
        run->reason = span_of(is_winner ? "Success" : "TaskKilled");
        run->end_place = stage->place;
        for (size_t i = 0; i < METRIC_COUNT; i++)
            run->metrics[i] = NONE;
        has_success |= is_winner;
        app->lost_ends += is_winner;
    }
}

static void emit_task(Application *app, TaskRun *runs, size_t count)
{
    int64_t stage = app->stage_runs.items[runs->stage_run - 1].id;
    Event def = event_new("spark.task", KIND_TASK_DEF, NONE, runs->start_place);

    def.task = runs->task;
    def.seq = runs->id;
    def.data = application_stage(app, "category", stage);
    def.peer = application_stage(app, "stage", stage);
    sink_number(app->sink, span_of("parents_known"), 0);
    sink_emit(app->sink, &def);
    settle_lost_ends(app, runs, count);
    put_winner_last(runs, count);
    for (size_t i = 0; i < count; i++) {
        bool follows = i > 0 && runs[i - 1].finish_ns <= runs[i].launch_ns;

        emit_attempt(app, &runs[i], (int64_t)i + 1, follows ? runs[i - 1].finish_ns : NONE);
    }
}

static int compare_by_task(const void *a, const void *b)
{
    const TaskRun *x = a, *y = b;

    return x->task != y->task ? COMPARE(x->task, y->task) : COMPARE(x->id, y->id);
}

void application_emit(Application *app)
{
    TaskRun *runs = app->task_runs.items;
    size_t count = app->task_runs.count, resubmitted = 0;

    array_each(executor, &app->executors) {
        if (executor->is_counted)
            emit_executor(app, executor);
    }
    array_each(job, &app->jobs)
        emit_job(app, job);
    array_each(run, &app->stage_runs)
        emit_stage_run(app, run);
    if (count > 0)
        qsort(runs, count, sizeof(*runs), compare_by_task);
    for (size_t first = 0, i = 0; i < count; i++) {
        resubmitted += runs[i].was_resubmitted;
        if (i + 1 == count || runs[i + 1].task != runs[first].task) {
            emit_task(app, runs + first, i + 1 - first);
            first = i + 1;
        }
    }
    if (resubmitted > 0)
        sink_note(app->sink, "resubmitted",
                  "the outputs of %zu successful attempt(s) were lost with their executors",
                  resubmitted);
    if (app->lost_ends > 0)
        sink_note(app->sink, "lost_ends",
                  "the log lacks the ends of %zu task(s) whose stages succeeded, so how long they "
                  "ran is unknown",
                  app->lost_ends);
    if (app->start_ns == NONE && !app->lacks_part && app->stage_runs.count > 0)
        sink_note(app->sink, "missing", "the start of the application's log is missing");
    if (app->stop_ns == NONE || app->start_ns == NONE || app->lacks_part)
        sink_setting(app->sink, "log_stops_short", span_of("1"));
}
