/* The events of Pegasus and DAGMan, as NetLogger's own parsers and pegasus-monitord name them. */
#include "parsers/netlogger/meaning.h"

#include "base/date.h"
#include "parsers/common/bp/stampede.h"

/* Pegasus's planner leaves the prefix out. */
static bool take_stampede_prefix(Span *name, const BpLine *line)
{
    return span_skip(name, "stampede.") ||
           ((span_starts_with(*name, "job.") || span_starts_with(*name, "task.") ||
             span_starts_with(*name, "wf.") || span_starts_with(*name, "xwf.") ||
             span_starts_with(*name, "static.") || span_starts_with(*name, "rc.")) &&
            !span_is_empty(bp_value(line, "xwf.id")));
}

bool is_about_jobs(Span name, const BpLine *line)
{
    return span_starts_with(name, "pegasus.jobstate.") ||
           span_starts_with(name, "pegasus.invocation") || span_equals(name, "condor.dag.edge") ||
           take_stampede_prefix(&name, line);
}

/* The event is to have another time than its line, whose own the view netlogger.event then shows.
 */
static void move_time(Sink *sink, Event *event, int64_t time_ns)
{
    sink_exact(sink, span_of("ts_ns"), event->time_ns);
    event->time_ns = time_ns;
}

static void read_jobstate(Jobs *jobs, Span word, const BpLine *line, Event *event)
{
    JobChange change = change_new(event->time_ns, job_state_named(word), bp_value(line, "comp.id"));
    int64_t status = bp_int(line, "status");

    if (span_skip(&word, "dagman."))
        change.state = span_equals(word, "start") ? DAGMAN_STARTED : DAGMAN_FINISHED;
    else if (span_skip(&word, "postscript."))
        change.state = span_equals(word, "start") ? POST_STARTED : POST_TERMINATED;
    change.exit_code = status == (int32_t)status ? status : NONE;
    change_read_id_or_code(&change, bp_value(line, "condor.id"));
    change.seq = bp_int(line, "seq");
    change.site = bp_value(line, "site.id");
    if (span_equals(change.site, "-"))
        change.site = (Span){0};
    jobs_record(jobs, &change, event);
}

static Span value_in(const Event *event, const char *key)
{
    return pairs_value(event->pairs, event->pair_count, key);
}

static double number_in(const Event *event, const char *key)
{
    double number;
    return span_to_double(value_in(event, key), &number) ? number : NAN;
}

/* Holds a line about a program that a job ran. False if it is not one. */
static bool hold_invocation(Meaning *meaning, const BpLine *line, Event *event)
{
    bool is_stampede = span_equals(line->name, "stampede.inv.end"), is_new = false;
    Span guid = bp_value(line, "guid");
    int64_t duration_ns;

    if (span_equals(line->name, "pegasus.invocation.end")) {
        int32_t number = dict_find(&meaning->guids, guid);
        Event *start =
            number ? &meaning->invocations.items[meaning->started_invocations.items[number - 1]]
                   : NULL;

        if (start != NULL) {
            start->dur_ns = later(0, event->time_ns - start->time_ns);
            start->value = value_of(stampede_exit_code(bp_value(line, "status")));
        }
        return false;
    }
    if (span_equals(line->name, "pegasus.invocation.start"))
        dict_add(&meaning->guids, guid, &is_new);
    else if (is_stampede ? bp_int(line, "inv.id") < 0
                         : !span_equals(line->name, "pegasus.invocation"))
        return false;
    if (is_new)
        array_push(&meaning->started_invocations, meaning->invocations.count);
    if (date_read_instant(bp_value(line, is_stampede ? "dur" : "duration"), &duration_ns))
        event->dur_ns = duration_ns;
    event->value =
        value_of(stampede_exit_code(bp_value(line, is_stampede ? "exitcode" : "status")));
    array_push(&meaning->invocations, event_held(event));
    return true;
}

void meaning_add(Meaning *meaning, const BpLine *line, Event *event)
{
    Jobs *jobs = &meaning->jobs;
    Span name = line->name;

    if (!is_about_jobs(name, line)) {
        intervals_add(meaning, line, event);
        return;
    }
    if (span_skip(&name, "pegasus.jobstate.")) {
        read_jobstate(jobs, name, line, event);
    } else if (span_equals(name, "condor.dag.edge")) {
        Span parent = bp_value(line, "comp.parent.id"), child = bp_value(line, "comp.child.id");

        if (!span_is_empty(parent) && !span_is_empty(child))
            jobs_edge(jobs, parent, child, event);
        move_time(jobs->sink, event, NONE);
    } else if (hold_invocation(meaning, line, event)) {
        return;
    } else if (take_stampede_prefix(&name, line)) {
        if (stampede_read_plan(jobs, name, line, event))
            move_time(jobs->sink, event, NONE);
        else
            stampede_read_change(jobs, name, line, event);
    }
    sink_emit(jobs->sink, event);
}

/* The one that it names, or else the last to be submitted before it started. */
static JobAttempt *attempt_for(Jobs *jobs, const Event *event, Span node_name, int64_t start_ns)
{
    JobChange named = change_new(0, JOB_OTHER, node_name);
    JobAttempt *attempt =
        jobs_attempt(jobs, jobs_node(jobs, node_name, event->place)->last_attempt);

    if (span_to_int(value_in(event, "job_inst.id"), &named.seq) && jobs_find_attempt(jobs, &named))
        return jobs_find_attempt(jobs, &named);
    /* With no log of the job, programs are taken to be of one attempt until one fails. */
    if (attempt == NULL || (attempt->is_unlogged && attempt->has_failed_program))
        return jobs_add_unlogged(jobs, node_name, event->place);
    while (!attempt->is_unlogged && attempt->previous != 0 &&
           (attempt->submit_ns == NONE || attempt->submit_ns > start_ns))
        attempt = jobs_attempt(jobs, attempt->previous);
    return attempt;
}

static Span first_of(const Event *event, const char *key, const char *other_key)
{
    Span value = value_in(event, key);
    return span_is_empty(value) ? value_in(event, other_key) : value;
}

static void emit_invocation(Jobs *jobs, Event *event)
{
    Sink *sink = jobs->sink;
    Span program = first_of(event, "transformation", "type"), host = value_in(event, "host");
    Span node_name = first_of(event, "comp.id", "job.id");
    int64_t start_ns = event->time_ns, ordinal;

    if (span_is_empty(node_name))
        node_name = span_is_empty(program) ? span_of("invocation") : program;
    if (date_read_instant(value_in(event, "start_time"), &ordinal))
        start_ns = ordinal;

    JobAttempt *attempt = attempt_for(jobs, event, node_name, start_ns);
    Node *node = jobs_node_of(jobs, attempt);
    Event step = jobs_step(jobs, attempt, "invocation", program, event->place);
    if (attempt->is_unlogged)
        jobs_extend_unlogged(jobs, attempt, start_ns, start_ns + later(0, event->dur_ns),
                             isnan(event->value) ? NONE : (int64_t)event->value);
    attempt->has_failed_program |= !isnan(event->value) && event->value != 0;
    if (span_is_empty(attempt->host))
        attempt->host = arena_span(&jobs->arena, host);
    if (span_is_empty(node->category))
        node->category = arena_span(&jobs->arena, program);

    if (start_ns != event->time_ns)
        move_time(sink, event, start_ns);
    sink_number(sink, span_of("cpu_s"), number_in(event, "remote_cpu_time"));
    sink_number(sink, span_of("memory_bytes"), number_in(event, "maxrss") * 1024);
    sink_text_if_any(sink, "subtask", value_in(event, "task.id"));
    sink_text_if_any(sink, "host", host);
    event->kind = step.kind;
    event->task = step.task;
    event->seq = step.seq;
    event->data = step.data;
    event->peer = step.peer;
    event->ref = span_to_int(value_in(event, "inv.id"), &ordinal) ? ordinal : NONE;
    sink_emit(sink, event);
}

void meaning_finish(Meaning *meaning)
{
    array_each(event, &meaning->invocations) {
        emit_invocation(&meaning->jobs, event);
        free((void *)event->pairs);
    }
    intervals_finish(meaning);
    jobs_finish(&meaning->jobs);
    free(meaning->invocations.items);
    free(meaning->started_invocations.items);
    dict_free(&meaning->guids);
}
