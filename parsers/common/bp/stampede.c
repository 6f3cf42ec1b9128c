#include "parsers/common/bp/stampede.h"

#include "base/date.h"
#include "base/text.h"

static void read_settings(Sink *sink, const BpLine *line)
{
    static const struct {
        const char *theirs, *ours;
    } keys[] = {{"planner.version", "version"},
                {"dax.label", "label"},
                {"xwf.id", "wf_uuid"},
                {"root.xwf.id", "root_wf_uuid"},
                {"user", "user"},
                {"submit.hostname", "submit_host"}};

    for (size_t i = 0; i < LENGTH(keys); i++) {
        Span value = bp_value(line, keys[i].theirs);

        if (!span_is_empty(value) && !span_equals(value, "null"))
            sink_setting(sink, keys[i].ours, value);
    }
}

static void read_job(Jobs *jobs, Span name, const BpLine *line, Event *event)
{
    Node *node = jobs_node(jobs, bp_value(line, "job.id"), event->place);

    event->task = node->ident;
    node->subtasks = node->subtasks == NONE ? 0 : node->subtasks;
    if (span_equals(name, "job.info")) {
        event->kind = KIND_TASK_DEF;
        node_set_type(node, bp_int(line, "type"));
        node->command = arena_span(&jobs->arena, bp_value(line, "executable"));
        jobs->has_graph |= event->pairs != NULL;
    } else {
        node->subtasks++;
    }
}

bool stampede_read_plan(Jobs *jobs, Span name, const BpLine *line, Event *event)
{
    if (span_starts_with(name, "job_inst.") || span_starts_with(name, "inv."))
        return false;

    Span parent = bp_value(line, "parent.job.id"), child = bp_value(line, "child.job.id");
    if (span_equals(name, "job.edge") && !span_is_empty(parent) && !span_is_empty(child))
        jobs_edge(jobs, parent, child, event);
    else if ((span_equals(name, "job.info") || span_equals(name, "wf.map.task_job")) &&
             !span_is_empty(bp_value(line, "job.id")))
        read_job(jobs, name, line, event);
    else if (span_equals(name, "wf.plan"))
        read_settings(jobs->sink, line);
    else if (span_equals(name, "xwf.map.subwf_job") && !span_is_empty(bp_value(line, "subwf.id")))
        jobs_emit_sub_workflow(jobs, bp_value(line, "job.id"), bp_value(line, "subwf.id"));
    return !span_equals(name, "xwf.start") && !span_equals(name, "xwf.end");
}

int64_t stampede_exit_code(Span value)
{
    int64_t code;

    if (!span_to_int(value, &code) || code != (int32_t)code)
        return NONE;
    return code > 255 ? exit_code_of_status(code) : code;
}

/* Most of these say by their status whether it went well. */
static JobState state_of(Span name, bool has_failed)
{
    static const struct {
        Span name;
        JobState well, badly;
    } names[] = {
        {SPAN("submit.end"), JOB_SUBMITTED, JOB_SUBMIT_FAILED},
        {SPAN("main.start"), JOB_EXECUTING, JOB_EXECUTING},
        {SPAN("main.term"), JOB_TERMINATED, JOB_EVICTED},
        {SPAN("main.end"), JOB_SUCCESS, JOB_FAILURE},
        {SPAN("post.start"), POST_STARTED, POST_STARTED},
        {SPAN("post.term"), POST_TERMINATED, POST_TERMINATED},
        {SPAN("post.end"), POST_SUCCESS, POST_FAILURE},
        {SPAN("pre.start"), PRE_STARTED, PRE_STARTED},
        {SPAN("pre.term"), PRE_TERMINATED, PRE_TERMINATED},
        {SPAN("pre.end"), PRE_SUCCESS, PRE_FAILURE},
        {SPAN("held.start"), JOB_HELD, JOB_HELD},
        {SPAN("held.end"), JOB_RELEASED, JOB_RELEASED},
        {SPAN("abort.info"), JOB_ABORTED, JOB_ABORTED},
        {SPAN("grid.submit.end"), JOB_GRID_SUBMITTED, JOB_OTHER},
        {SPAN("globus.submit.end"), JOB_GRID_SUBMITTED, JOB_OTHER},
    };

    for (size_t i = 0; i < LENGTH(names); i++) {
        if (span_same(name, names[i].name))
            return has_failed ? names[i].badly : names[i].well;
    }
    return JOB_OTHER;
}

static void read_job_end(Jobs *jobs, JobAttempt *attempt, const BpLine *line, const Event *event)
{
    int64_t multiplier = bp_int(line, "multiplier_factor");
    Buffer text = {0};

    if (multiplier != NONE)
        jobs_node_of(jobs, attempt)->multiplier = multiplier;
    if (attempt->job.has_failed) {
        text_add_percent_decoded(&text, bp_value(line, "stderr.text"));
        jobs_keep_stderr(jobs, attempt, bp_value(line, "stderr.file"), buffer_span(&text));
        buffer_free(&text);
    }

    int64_t start_ns, duration_ns;
    if (date_read_instant(bp_value(line, "cluster.start"), &start_ns) &&
        date_read_instant(bp_value(line, "cluster.dur"), &duration_ns)) {
        Event cluster = jobs_step(jobs, attempt, "cluster", (Span){0}, event->place);

        cluster.time_ns = start_ns;
        cluster.dur_ns = duration_ns;
        sink_emit(jobs->sink, &cluster);
    }
}

void stampede_read_change(Jobs *jobs, Span name, const BpLine *line, Event *event)
{
    JobChange change = change_new(event->time_ns, JOB_OTHER, bp_value(line, "job.id"));
    int64_t status = bp_int(line, "status");

    if (span_skip(&name, "xwf.")) {
        change.state = span_equals(name, "start") ? DAGMAN_STARTED : DAGMAN_FINISHED;
        change.exit_code = status;
    } else if (span_skip(&name, "job_inst.")) {
        change.state = state_of(name, status != NONE && status != 0);
        change_read_job_id(&change, bp_value(line, "sched.id"));
        /* Some engines start a job before they log that submitting it has ended. */
        if (span_equals(name, "submit.start") && !span_is_empty(bp_value(line, "sched.id")))
            change.state = JOB_SUBMITTED;
    }
    change.seq = bp_int(line, "job_inst.id");
    if (span_ends_with(name, ".end")) {
        change.exit_code = stampede_exit_code(bp_value(line, "exitcode"));
        change.site = bp_value(line, "site");
    } else if (change.state == JOB_HELD) {
        change.reason = bp_value(line, "reason");
    }

    JobAttempt *attempt = jobs_record(jobs, &change, event);
    if (attempt != NULL && span_equals(name, "main.end"))
        read_job_end(jobs, attempt, line, event);
    else if (attempt != NULL && span_equals(name, "host.info") && span_is_empty(attempt->host))
        attempt->host = arena_span(&jobs->arena, bp_value(line, "hostname"));
}
