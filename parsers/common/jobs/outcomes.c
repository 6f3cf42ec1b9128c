/* Settles how each attempt went, once all logs are read, and emits what no single line says. */
#include "base/clock.h"
#include "base/message.h"
#include "parsers/common/jobs/jobs.h"

#define REMOVED_BY_DAGMAN (-1002)

typedef struct {
    const char *outcome; /* null while the attempt is open */
    const char *reason;
    Place place;
    bool is_assumed;
} Ending;

static inline Event about(const Jobs *jobs, const JobAttempt *attempt, const char *name, Kind kind,
                          int64_t time_ns, Place place)
{
    Event event = event_new(name, kind, time_ns, place);

    event.task = jobs_node_of(jobs, attempt)->ident;
    event.seq = attempt->try_number;
    return event;
}

Event jobs_step(Jobs *jobs, const JobAttempt *attempt, const char *type, Span name, Place place)
{
    Event event = about(jobs, attempt, "runsilo.step", KIND_ATTEMPT_STEP, NONE, place);

    event.peer = sink_ident(jobs->sink, "step", span_of(type));
    event.data = span_is_empty(name) ? 0 : sink_ident(jobs->sink, "program", name);
    return event;
}

void jobs_emit_sub_workflow(Jobs *jobs, Span node, Span uid)
{
    Event event = event_new("runsilo.sub_workflow", KIND_TASK_RUNS, NONE, (Place){0});

    event.task = span_is_empty(node) ? 0 : jobs_node(jobs, node, (Place){0})->ident;
    event.data = sink_ident(jobs->sink, "run", uid);
    sink_emit(jobs->sink, &event);
}

static void emit_interval(Jobs *jobs, Event event, int64_t from_ns, int64_t to_ns)
{
    event.time_ns = from_ns;
    event.dur_ns = to_ns == NONE ? NONE : later(0, to_ns - from_ns);
    sink_emit(jobs->sink, &event);
}

static void emit_script(Jobs *jobs, const JobAttempt *attempt, const Stage *stage, bool is_pre)
{
    if (stage->start_ns == NONE && stage->end_ns == NONE)
        return;

    int64_t end_ns = stage->end_ns != NONE ? stage->end_ns : stage->result_ns;
    Event event = jobs_step(jobs, attempt, is_pre ? "pre_script" : "post_script",
                            span_of(is_pre ? "dagman::pre" : "dagman::post"), stage->place);
    event.value = value_of(stage->exit_code);
    if (stage->has_failed && stage->exit_code == NONE)
        sink_number(jobs->sink, span_of("failed"), 1);
    if (stage->start_ns != NONE) {
        emit_interval(jobs, event, stage->start_ns, end_ns);
    } else {
        /* An event log has a POST script's end and not its start. */
        sink_emit(jobs->sink, &event);
    }
}

/* The attempt runs from the earliest of its processes' last starts. */
static void emit_processes(Jobs *jobs, const JobAttempt *attempt)
{
    const Process *first = NULL;

    for (int32_t at = attempt->last_process; at != 0;) {
        const Process *process = &jobs->processes.items[at - 1];

        at = process->previous;
        if (process->start_ns == NONE)
            continue;
        if (first == NULL || process->start_ns < first->start_ns)
            first = process;
        if (attempt->processes > 1) {
            Event event = jobs_step(jobs, attempt, "process", (Span){0}, process->place);

            event.ref = process->proc;
            event.value = value_of(process->exit_code);
            emit_interval(jobs, event, process->start_ns, process->end_ns);
        }
    }
    if (first != NULL && (attempt->job.end_ns == NONE || first->start_ns <= attempt->job.end_ns))
        emit_interval(jobs,
                      about(jobs, attempt, "runsilo.start", KIND_ATTEMPT_START, NONE, first->place),
                      first->start_ns, NONE);
}

static void emit_pauses(Jobs *jobs, const JobAttempt *attempt)
{
    bool is_requeued = false;

    for (int32_t at = attempt->last_pause; at != 0;) {
        const Pause *pause = &jobs->pauses.items[at - 1];

        at = pause->previous;
        sink_text_if_any(jobs->sink, "detail", pause->reason);
        emit_interval(
            jobs,
            jobs_step(jobs, attempt, pause->is_hold ? "hold" : "cut_off", (Span){0}, pause->place),
            pause->from_ns, pause->to_ns);
        if (!pause->is_hold && !is_requeued && attempt->processes == 1)
            emit_interval(
                jobs,
                about(jobs, attempt, "runsilo.requeue", KIND_ATTEMPT_REQUEUE, NONE, pause->place),
                pause->to_ns, pause->resumed_ns);
        is_requeued = is_requeued || !pause->is_hold;
    }
}

static bool was_held(const Jobs *jobs, const JobAttempt *attempt)
{
    const Pause *last = attempt->last_pause ? &jobs->pauses.items[attempt->last_pause - 1] : NULL;
    return last != NULL && last->is_hold && last->resumed_ns == NONE;
}

/* Null if the job is not known to have failed. */
static const char *fault_of_job(const Jobs *jobs, const JobAttempt *attempt)
{
    int64_t code = attempt->job.exit_code;

    if (attempt->pre.has_failed)
        return "PRE_SCRIPT_FAILED";
    if (attempt->could_not_submit)
        return "SUBMIT_FAILED";
    if (code == REMOVED_BY_DAGMAN || (attempt->was_aborted && (code == NONE || code == 0)))
        return was_held(jobs, attempt) ? "HELD_AND_REMOVED" : "REMOVED";
    if (code != NONE && code != 0)
        return code < 0 ? "SIGNAL" : "NONZERO_EXIT";
    return attempt->job.has_failed ? "JOB_FAILED" : NULL;
}

/* Whether DAGMan let a node of several jobs succeed although some of them failed. */
static bool is_tolerated(const Jobs *jobs, const JobAttempt *attempt)
{
    const Node *node = jobs_node_of(jobs, attempt);
    Tolerance tolerance =
        node->tolerance.is_set ? node->tolerance : (Tolerance){.amount = jobs->tolerance};
    double allowed =
        (double)tolerance.amount * (tolerance.is_percent ? attempt->processes / 100.0 : 1);
    int32_t failed = 0;

    for (int32_t at = attempt->last_process; at != 0; at = jobs->processes.items[at - 1].previous) {
        const Process *process = &jobs->processes.items[at - 1];

        failed += process->was_aborted || (process->exit_code != NONE && process->exit_code != 0);
    }
    if (failed == 0 || attempt->next != 0 || attempt->job.has_failed || !attempt_has_ended(attempt))
        return false;
    /* Where its setting is in no log, its verdict or what it did next shows it. */
    return failed <= allowed + 1e-9 ||
           (attempt->processes > 1 &&
            (attempt->job.result_ns != NONE || (node->has_started_child && !node->is_done_before)));
}

static Ending settle(const Jobs *jobs, const JobAttempt *attempt)
{
    const Node *node = jobs_node_of(jobs, attempt);
    const Stage *job = &attempt->job, *post = &attempt->post;
    const char *fault = fault_of_job(jobs, attempt);
    bool has_ended = job->result_ns != NONE || attempt_has_ended(attempt);
    bool is_stopped = jobs->last_stop_ns >= later(jobs->last_start_ns, attempt->last_ns);
    bool is_past =
        attempt->next != 0 || is_stopped || node->has_started_child || attempt->is_unlogged;

    /* A POST script has the last word. */
    if (post->result_ns != NONE || post->exit_code != NONE)
        return post->has_failed
                   ? (Ending){"failed", fault ? fault : "POST_SCRIPT_FAILED", post->place}
                   : (Ending){"succeeded", NULL, post->place};
    if (attempt->is_skipped)
        return (Ending){"succeeded", NULL, attempt->pre.place};
    if (attempt->pre.has_failed && (post->start_ns == NONE || is_past))
        return (Ending){"failed", fault, attempt->pre.place};
    if (!is_past && (!has_ended || node->has_post_script || post->start_ns != NONE))
        return (Ending){0};
    if (attempt->was_aborted && span_equals(node->type, "service"))
        return (Ending){"cancelled", "SERVICE_STOPPED", job->place};
    if (is_tolerated(jobs, attempt))
        return (Ending){"succeeded", NULL, job->place};
    if (fault != NULL)
        return (Ending){"failed", fault, job->place};
    if (has_ended && job->exit_code == 0)
        return (Ending){"succeeded", NULL, job->place};

    /* No result is logged, but DAGMan retries only a failure and goes on only from a success. */
    if (attempt->next != 0)
        return (Ending){has_ended ? "failed" : "lost", "RETRIED", job->place, true};
    if (has_ended && is_past)
        return (Ending){"succeeded", NULL, job->place, true};
    return (Ending){0};
}

static bool add_amounts(Sink *sink, const Amounts *amounts)
{
    if (!(isfinite(amounts->cores) || amounts->gpus > 0 || isfinite(amounts->memory_bytes) ||
          isfinite(amounts->disk_bytes) || isfinite(amounts->cpu_s)))
        return false;
    sink_number(sink, span_of("cores"), amounts->cores);
    sink_number(sink, span_of("gpus"), amounts->gpus > 0 ? amounts->gpus : NAN);
    sink_number(sink, span_of("memory_bytes"), amounts->memory_bytes);
    sink_number(sink, span_of("disk_bytes"), amounts->disk_bytes);
    sink_number(sink, span_of("cpu_s"), amounts->cpu_s);
    return true;
}

static void emit_resources(Jobs *jobs, const JobAttempt *attempt)
{
    Sink *sink = jobs->sink;
    Place place = attempt->job.place;

    if (attempt->submit_ns != NONE && add_amounts(sink, &attempt->asked))
        emit_interval(jobs,
                      about(jobs, attempt, "runsilo.request", KIND_ATTEMPT_READY, NONE, place),
                      attempt->submit_ns, NONE);
    if (attempt->dispatch_ns != NONE && add_amounts(sink, &attempt->given)) {
        Event event = about(jobs, attempt, "runsilo.grant", KIND_ATTEMPT_DISPATCH, NONE, place);

        event.value = attempt->given.cores;
        emit_interval(jobs, event, attempt->dispatch_ns, NONE);
    }
    if (attempt->processes == 1 && add_amounts(sink, &attempt->used))
        emit_interval(jobs, about(jobs, attempt, "runsilo.usage", KIND_ATTEMPT_USAGE, NONE, place),
                      NONE, NONE);
}

static void emit_info(Jobs *jobs, const JobAttempt *attempt, Dict *hosts)
{
    Sink *sink = jobs->sink;
    Event event = about(jobs, attempt, "runsilo.info", KIND_ATTEMPT_INFO, NONE, attempt->place);
    bool is_new = false;

    if (!span_is_empty(attempt->host)) {
        event.worker = sink_ident(sink, "worker", attempt->host);
        dict_add(hosts, attempt->host, &is_new);
    }
    sink_number(sink, span_of("job_id"), value_of(attempt->cluster));
    sink_number(sink, span_of("is_on_grid"), attempt->is_on_grid ? 1 : NAN);
    sink_text_if_any(sink, "site", attempt->site);
    sink_text_if_any(sink, "slot", attempt->slot);
    sink_text_if_any(sink, "detail", attempt->detail);
    sink_text_if_any(sink, "stderr_path", attempt->stderr_path);
    sink_text_if_any(sink, "stderr_tail", attempt->stderr_tail);
    sink_emit(sink, &event);
    if (is_new) {
        Event def = event_new("runsilo.host", KIND_WORKER_DEF, NONE, attempt->job.place);

        def.worker = event.worker;
        def.data = sink_ident(sink, "host", attempt->host);
        sink_emit(sink, &def);
    }
}

static void emit_ending(Jobs *jobs, const JobAttempt *attempt, Ending ending)
{
    const Stage *job = &attempt->job;

    if (job->end_ns != NONE && !attempt->has_end_event && attempt->open_processes == 0 &&
        (!attempt->awaits_jobs || ending.outcome != NULL))
        emit_interval(jobs, about(jobs, attempt, "runsilo.end", KIND_ATTEMPT_END, NONE, job->place),
                      job->end_ns, NONE);
    if (ending.outcome == NULL)
        return;

    Event event =
        about(jobs, attempt, "runsilo.done", KIND_ATTEMPT_DONE, attempt->last_ns, ending.place);
    event.data = sink_ident(jobs->sink, "outcome", span_of(ending.outcome));
    event.peer = ending.reason ? sink_ident(jobs->sink, "reason", span_of(ending.reason)) : 0;
    event.value = value_of(job->exit_code);
    sink_emit(jobs->sink, &event);
}

static void emit_node(Jobs *jobs, const Node *node)
{
    Sink *sink = jobs->sink;
    Event event = event_new("runsilo.node", KIND_TASK_DEF, NONE, node->place);
    Span type = node->type;

    event.task = node->ident;
    event.seq = node - jobs->nodes.items + 1;
    event.data = span_is_empty(node->category) ? 0 : sink_ident(sink, "category", node->category);
    if (span_equals(type, "service"))
        sink_text(sink, span_of("role"), type);
    else if (!span_is_empty(type) && !span_equals(type, "compute") && !span_equals(type, "dax") &&
             !span_equals(type, "dag"))
        sink_text(sink, span_of("role"), span_of("auxiliary"));
    if (node->is_done_before)
        sink_text(sink, span_of("state"), span_of("succeeded"));
    if (!jobs->has_graph)
        sink_number(sink, span_of("parents_known"), 0);
    sink_text_if_any(sink, "command", node->command);
    sink_text_if_any(sink, "type", type);
    sink_number(sink, span_of("multiplier"), node->multiplier > 1 ? (double)node->multiplier : NAN);
    sink_number(sink, span_of("subtasks"), value_of(node->subtasks));
    sink_emit(sink, &event);
}

static void jobs_free(Jobs *jobs)
{
    dict_free(&jobs->names);
    dict_free(&jobs->later_processes);
    free(jobs->later_process_numbers.items);
    free(jobs->nodes.items);
    free(jobs->attempts.items);
    free(jobs->processes.items);
    free(jobs->pauses.items);
    free(jobs->edges.items);
    arena_free(&jobs->arena);
}

void jobs_finish(Jobs *jobs)
{
    size_t open = 0, failed = 0, assumed = 0, never_run = 0;
    Dict hosts = {0};

    array_each(edge, &jobs->edges) {
        if (jobs->nodes.items[edge->child - 1].last_attempt != 0 && !edge->is_weak)
            jobs->nodes.items[edge->parent - 1].has_started_child = true;
    }
    array_each(node, &jobs->nodes) {
        never_run += node->last_attempt == 0 && !node->is_done_before;
        emit_node(jobs, node);
    }
    array_each(attempt, &jobs->attempts) {
        Ending ending = settle(jobs, attempt);

        open += ending.outcome == NULL;
        failed += ending.outcome && strcmp(ending.outcome, "failed") == 0 && attempt->next == 0;
        assumed += ending.is_assumed;
        emit_info(jobs, attempt, &hosts);
        emit_script(jobs, attempt, &attempt->pre, true);
        emit_resources(jobs, attempt);
        emit_processes(jobs, attempt);
        emit_pauses(jobs, attempt);
        emit_script(jobs, attempt, &attempt->post, false);
        emit_ending(jobs, attempt, ending);
    }
    if (assumed > 0)
        sink_note(jobs->sink, "results",
                  "no result is logged for %zu attempt%s; each is taken to have failed if it was "
                  "retried, and to have succeeded if DAGMan went on",
                  assumed, plural(assumed));
    if (!jobs->has_engine && (open > 0 || (never_run > 0 && failed == 0)))
        sink_setting(jobs->sink, "log_stops_short", span_of("yes"));
    dict_free(&hosts);
    jobs_free(jobs);
}
