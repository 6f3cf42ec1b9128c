/* Settles what became of each attempt and when it ran on the manager's clock, and emits it. */
#include "parsers/taskvine/debug_line.h"
#include "parsers/taskvine/model.h"

typedef struct {
    const char *outcome; /* null while the attempt is open */
    const char *reason;
    Stamp aborted, done;
} Ending;

/* When the manager began to send the attempt. 0 if it never did. */
static int64_t dispatch_ns(const Attempt *attempt)
{
    int64_t sent_ns = attempt->entered[STATE_RUNNING].ns;

    return attempt->commit_start_ns != 0 && attempt->commit_start_ns <= sent_ns
               ? later(attempt->commit_start_ns, attempt->entered[STATE_READY].ns)
               : sent_ns;
}

/* The latest that the attempt can have ended, which is when the manager heard. 0 if it did not. */
static int64_t heard_ns(const VineRun *run, const Attempt *attempt)
{
    for (TaskState state = STATE_WAITING_RETRIEVAL; state < STATE_COUNT; state++) {
        Stamp stamp = attempt->entered[state];
        if (stamp.ns != 0)
            return stamp.ns + (stamp.place.file == run->debug_log ? DEBUG_TICK : 0);
    }
    return 0;
}

/*
 * An attempt starts after it is sent and ends before it is reported, which bounds how far its
 * worker's clock is ahead. A clock is taken to be right unless some attempt shows otherwise.
 */
void vine_settle_clocks(VineRun *run)
{
    for (size_t i = run->settled_attempts; i < run->attempts.count; i++) {
        const Attempt *attempt = spilling_at(&run->attempts, i);

        run->last_sent_ns = later(run->last_sent_ns, attempt->entered[STATE_RUNNING].ns);
        if (attempt->worker == 0 || attempt->start_ns == 0 || attempt->end_ns < attempt->start_ns ||
            heard_ns(run, attempt) == 0)
            continue;

        Worker *own = vine_worker(run, attempt->worker);
        own->least_offset_ns =
            later(own->least_offset_ns, attempt->end_ns - heard_ns(run, attempt));
        own->most_offset_ns =
            earlier(own->most_offset_ns, attempt->start_ns - dispatch_ns(attempt));
    }
    array_each(worker, &run->workers) {
        int64_t least_ns = worker->least_offset_ns, most_ns = worker->most_offset_ns;
        int64_t middle_us = least_ns / 2 / MICROSECOND + most_ns / 2 / MICROSECOND;

        worker->clock_offset_ns = least_ns <= 0 && most_ns >= 0 ? 0 : middle_us * MICROSECOND;
    }
}

/*
 * Moves the worker's two times to the manager's clock. Where that clock drifts, the pair is shifted
 * into the span that the manager saw, and shortened only if it is longer than that span.
 */
static void place_execution(const VineRun *run, Attempt *attempt)
{
    int64_t from_ns = dispatch_ns(attempt), to_ns = heard_ns(run, attempt);

    if (attempt->worker == 0 || attempt->end_ns == 0 || to_ns == 0) {
        attempt->start_ns = attempt->end_ns = 0;
        return;
    }

    bool has_start = attempt->start_ns != 0 && attempt->start_ns <= attempt->end_ns;
    int64_t length_ns = has_start ? attempt->end_ns - attempt->start_ns : 0;
    int64_t end_ns = attempt->end_ns - vine_worker(run, attempt->worker)->clock_offset_ns;

    attempt->end_ns = later(from_ns, earlier(later(end_ns, from_ns + length_ns), to_ns));
    attempt->start_ns = has_start ? later(from_ns, attempt->end_ns - length_ns) : 0;
}

/* The attempt's worker, if it had left by then. */
static const Worker *worker_gone(const VineRun *run, const Attempt *attempt, Stamp by)
{
    const Worker *worker = attempt->worker ? vine_worker(run, attempt->worker) : NULL;
    return worker != NULL && worker->left.ns != 0 && worker->left.ns <= by.ns ? worker : NULL;
}

static bool is_released(const Worker *worker)
{
    return worker != NULL && strcmp(vine_leave_reason(worker), "lost") != 0;
}

/* A closing manager releases its workers and puts what they ran back in a queue that is dead. */
static bool is_requeued_at_shutdown(const VineRun *run, const Attempt *attempt)
{
    if (attempt->next == 0 || attempt->entered[STATE_DONE].ns != 0)
        return false;

    const Attempt *next = vine_attempt(run, attempt->next);
    const Worker *worker = worker_gone(run, attempt, next->entered[STATE_READY]);
    return is_released(worker) && worker->left.ns >= run->last_sent_ns &&
           next->entered[STATE_RUNNING].ns == 0 && next->entered[STATE_RETRIEVED].ns == 0;
}

static Ending end_by_retry(const VineRun *run, const Attempt *attempt, const char *result)
{
    const Attempt *next = vine_attempt(run, attempt->next);
    Stamp done = next->entered[next->entered[STATE_READY].ns ? STATE_READY : STATE_RUNNING];
    const Worker *gone = worker_gone(run, attempt, done);

    if (gone != NULL)
        return (Ending){"lost", is_released(gone) ? "WORKER_RELEASED" : "WORKER_LOST", gone->left,
                        done};
    if (attempt->entered[STATE_WAITING_RETRIEVAL].ns == 0)
        return (Ending){"lost", "REQUEUED", done, done};
    /* The manager may send back a command that succeeded, for going over a limit. */
    return (Ending){"failed", result && strcmp(result, "SUCCESS") == 0 ? NULL : result, {0}, done};
}

/* A library runs until the manager stops it, and is never DONE. */
static Ending end_library(const VineRun *run, const Attempt *attempt)
{
    Stamp done = attempt->entered[STATE_RETRIEVED];
    const Worker *gone = worker_gone(run, attempt, done);

    if (done.ns == 0)
        return (Ending){0};
    if (vine_task(run, attempt->task)->is_broken_library ||
        attempt->entered[STATE_WAITING_RETRIEVAL].ns != 0)
        return (Ending){"failed", "LIBRARY_EXIT", {0}, done};
    if (gone != NULL && !is_released(gone))
        return (Ending){"lost", "WORKER_LOST", gone->left, done};
    return (Ending){"cancelled", "LIBRARY_STOPPED", gone ? gone->left : done, done};
}

static Ending end_by_result(const Attempt *attempt, const char *result)
{
    Stamp done = attempt->entered[STATE_DONE];

    if (done.ns == 0)
        return (Ending){0};
    /* debug has no word for a cancellation, but nothing else ends a task with no report. */
    if (result == NULL ? attempt->entered[STATE_WAITING_RETRIEVAL].ns == 0
                       : strcmp(result, "CANCELLED") == 0)
        return (Ending){"cancelled", "CANCELLED", attempt->entered[STATE_RETRIEVED], done};
    /* SUCCESS says only that the command ran. */
    if (result == NULL || strcmp(result, "SUCCESS") != 0)
        return (Ending){"failed", result, {0}, done};
    if (attempt->exit_code != 0)
        return (Ending){"failed", "NONZERO_EXIT", {0}, done};
    return (Ending){"succeeded", NULL, {0}, done};
}

static Ending settle(const VineRun *run, Attempt *attempt)
{
    const char *result = attempt->result ? sink_ident_value(run->sink, attempt->result).data : NULL;

    /* A forsaken attempt never began, whatever times and exit code its worker made up. */
    if (result != NULL && strcmp(result, "FORSAKEN") == 0) {
        attempt->start_ns = attempt->end_ns = 0;
        if (attempt->next != 0)
            attempt->exit_code = NO_EXIT_CODE;
    }
    place_execution(run, attempt);

    if (is_requeued_at_shutdown(run, attempt)) {
        attempt->next = 0;
        return (Ending){.reason = "SHUTDOWN", .aborted = vine_worker(run, attempt->worker)->left};
    }
    if (attempt->next != 0 && attempt->entered[STATE_DONE].ns == 0)
        return end_by_retry(run, attempt, result);
    if (vine_task(run, attempt->task)->role == ROLE_LIBRARY)
        return end_library(run, attempt);
    return end_by_result(attempt, result);
}

/* The events of one attempt, which go out in order. */
typedef struct {
    VineRun *run;
    const Attempt *attempt;
    int64_t try_number;
    int64_t latest_ns;
} Emitter;

/* A stamp that debug has cut to 10 ms can fall before the step that it follows. */
static Event step(Emitter *out, const char *name, Kind kind, Stamp at)
{
    out->latest_ns = later(out->latest_ns, at.ns);

    Event event = event_new(name, kind, out->latest_ns, at.place);
    event.task = vine_task(out->run, out->attempt->task)->ident;
    event.seq = out->try_number;
    return event;
}

static void emit_step(Emitter *out, const char *name, Kind kind, Stamp at, double value)
{
    if (at.ns == 0)
        return;

    Event event = step(out, name, kind, at);
    event.value = value;
    sink_emit(out->run->sink, &event);
}

static Allocation allocation_numbered(const VineRun *run, int32_t number)
{
    Allocation allocation = UNKNOWN_ALLOCATION;

    if (number != 0)
        memcpy(&allocation, dict_key(&run->allocations, number).data, sizeof(allocation));
    return allocation;
}

static double if_other(double value, double known)
{
    return value == known ? NAN : value;
}

static Event dispatch_of(Emitter *out, double cores)
{
    const Attempt *attempt = out->attempt;
    Stamp sent = attempt->entered[STATE_RUNNING];
    Event event = step(out, "taskvine.task.running", KIND_ATTEMPT_DISPATCH,
                       (Stamp){dispatch_ns(attempt), sent.place});
    int64_t sent_ns = attempt->commit_end_ns ? earlier(attempt->commit_end_ns, sent.ns) : sent.ns;

    event.dur_ns = later(0, sent_ns - event.time_ns);
    event.worker = vine_worker_ident(out->run, attempt->worker);
    event.value = cores;
    return event;
}

static void emit_queueing(Emitter *out)
{
    const Attempt *attempt = out->attempt;
    Sink *sink = out->run->sink;
    Allocation asked = allocation_numbered(out->run, attempt->requested);
    Allocation given = allocation_numbered(out->run, attempt->granted);
    Allocation other = {NAN, given.gpus > 0 ? if_other(given.gpus, asked.gpus) : NAN,
                        if_other(given.memory_bytes, asked.memory_bytes),
                        if_other(given.disk_bytes, asked.disk_bytes),
                        if_other(given.wall_s, asked.wall_s)};

    if (attempt->entered[STATE_READY].ns != 0) {
        Event ready =
            step(out, "taskvine.task.ready", KIND_ATTEMPT_READY, attempt->entered[STATE_READY]);

        allocation_add_attrs(sink, &asked);
        sink_emit(sink, &ready);
    }
    if (attempt->entered[STATE_RUNNING].ns != 0) {
        Event dispatch = dispatch_of(out, given.cores);

        allocation_add_attrs(sink, &other);
        sink_emit(sink, &dispatch);
    }
}

static void emit_abort(Emitter *out, Stamp at, Ident reason)
{
    if (at.ns == 0)
        return;

    Event event = step(out, "taskvine.task.stopped", KIND_ATTEMPT_ABORT, at);
    event.data = reason;
    sink_emit(out->run->sink, &event);
}

static void emit_ending(Emitter *out, Ending ending, double exit_code)
{
    Sink *sink = out->run->sink;
    Ident reason = ending.reason ? sink_ident(sink, "reason", span_of(ending.reason)) : 0;
    Stamp reported = out->attempt->entered[STATE_WAITING_RETRIEVAL];
    Stamp retrieved = out->attempt->entered[STATE_RETRIEVED];

    /* An attempt that never reported was stopped before the manager took it back. */
    emit_step(out, "taskvine.task.retrieval", KIND_ATTEMPT_REPORTED, reported, NAN);
    if (reported.ns == 0)
        emit_abort(out, ending.aborted, reason);
    emit_step(out, "taskvine.task.retrieved", KIND_ATTEMPT_COLLECTED, retrieved, NAN);
    if (reported.ns != 0)
        emit_abort(out, ending.aborted, reason);
    if (ending.outcome != NULL) {
        Event done = step(out, "taskvine.task.done", KIND_ATTEMPT_DONE, ending.done);

        done.data = sink_ident(sink, "outcome", span_of(ending.outcome));
        done.peer = reason;
        done.value = exit_code;
        sink_emit(sink, &done);
    }
}

static void emit_usage(Emitter *out)
{
    const Attempt *attempt = out->attempt;
    Sink *sink = out->run->sink;
    Event event =
        step(out, "taskvine.task.measured", KIND_ATTEMPT_USAGE, attempt->entered[STATE_RETRIEVED]);

    event.time_ns = NONE;
    if (attempt->usage != 0)
        measurements_add_attrs(sink, span_of(out->run->usages.items[attempt->usage - 1]));
    else
        sink_number(sink, span_of("disk_bytes"), attempt->sandbox_mb * MEBIBYTE);
    sink_emit(sink, &event);
}

static void emit_attempt(Emitter *out, Ending ending)
{
    const Attempt *attempt = out->attempt;
    double exit_code = attempt->exit_code == NO_EXIT_CODE ? NAN : (double)attempt->exit_code;

    emit_queueing(out);
    emit_step(out, "taskvine.task.execution", KIND_ATTEMPT_START,
              (Stamp){attempt->start_ns, attempt->times_place}, NAN);
    emit_step(out, "taskvine.task.ended", KIND_ATTEMPT_END,
              (Stamp){attempt->end_ns, attempt->times_place}, exit_code);
    if (!attempt->is_ending_out)
        emit_ending(out, ending, exit_code);
    if (attempt->usage != 0 || attempt->sandbox_mb != 0)
        emit_usage(out);
}

/* Whether all its steps are known and in order, so that no other log can add to its ending. */
static bool is_plain_success(const VineRun *run, const Attempt *attempt)
{
    for (TaskState state = STATE_READY; state < STATE_DONE; state++) {
        int64_t ns = attempt->entered[state].ns;

        if (ns == 0 || ns > attempt->entered[state + 1].ns)
            return false;
    }
    return attempt->exit_code == 0 && vine_task(run, attempt->task)->role != ROLE_LIBRARY &&
           span_equals(sink_ident_value(run->sink, attempt->result), "SUCCESS");
}

void vine_emit_success(VineRun *run, Attempt *attempt)
{
    bool is_first = attempt == vine_attempt(run, vine_task(run, attempt->task)->first_attempt);

    if (!is_first || attempt->is_ending_out || !is_plain_success(run, attempt))
        return;
    emit_ending(&(Emitter){run, attempt, 1, 0}, end_by_result(attempt, "SUCCESS"), 0);
    attempt->is_ending_out = true;
}

static void emit_task(VineRun *run, int32_t number)
{
    int64_t try_number = 1;

    vine_define_task(run, number, (Span){0});
    for (int32_t at = vine_task(run, number)->first_attempt; at != 0; try_number++) {
        Attempt attempt = *vine_attempt(run, at);
        Ending ending = settle(run, &attempt);

        if (!attempt.is_settled)
            emit_attempt(&(Emitter){run, &attempt, try_number, 0}, ending);
        vine_attempt(run, at)->is_settled |= !sink_is_drafting(run->sink);
        at = attempt.next;
    }
}

void vine_emit_attempts(VineRun *run)
{
    for (int32_t number = 1; (size_t)number <= run->tasks.count; number++) {
        if (!vine_task(run, number)->is_settled)
            emit_task(run, number);
    }
}

void vine_settle_tasks(VineRun *run)
{
    for (int32_t number = 1; (size_t)number <= run->tasks.count; number++) {
        Task *task = vine_task(run, number);

        if (task->is_settled || task->in_transactions.state != STATE_DONE)
            continue;
        task->is_settled = run->debug != NULL ? vine_logs_agree_on(run, task->id)
                                              : task->has_files || !run->has_taskgraph;
        if (task->is_settled)
            emit_task(run, number);
    }
    while (run->settled_attempts < run->attempts.count &&
           spilling_at(&run->attempts, run->settled_attempts)->is_settled)
        run->settled_attempts++;
}

int64_t vine_unretrieved_since(const VineRun *run)
{
    int64_t since_ns = run->latest_ns;

    for (size_t i = run->settled_attempts; i < run->attempts.count; i++) {
        const Attempt *attempt = spilling_at(&run->attempts, i);
        int64_t reported_ns = attempt->entered[STATE_WAITING_RETRIEVAL].ns;

        if (reported_ns != 0 && attempt->entered[STATE_RETRIEVED].ns == 0 && attempt->next == 0)
            since_ns = earlier(since_ns, reported_ns);
    }
    return since_ns;
}
