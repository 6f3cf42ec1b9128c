/* HTCondor DAGMan, and Pegasus on top of it. */
#include "parsers/dagman/htcondor.h"
#include "parsers/dagman/jobstate.h"

static Place place_of(Sink *sink, const Source *source, DagPlace place)
{
    return sink_place_in(sink, &source->files.items[place.file], place.line);
}

static void emit_dag(Jobs *jobs, const Source *source, const Dag *dag)
{
    Sink *sink = jobs->sink;

    jobs->has_graph = source_file(source, FILE_DAG) != NULL;
    array_each(problem, &dag->problems)
        sink_reject_line(sink, &source->files.items[problem->place.file],
                         (Line){problem->text, problem->place.line}, problem->reason);
    array_each(declared, &dag->nodes) {
        Node *node = jobs_node(jobs, declared->name, place_of(sink, source, declared->place));

        node->has_post_script = declared->has_post_script;
        node->is_done_before = declared->is_done;
        node->tolerance = declared->tolerance;
        if (declared->is_subdag || declared->is_service)
            node->type = span_of(declared->is_subdag ? "dag" : "service");
    }
    array_each(edge, &dag->edges) {
        Event event =
            event_new("condor.dag.edge", KIND_NONE, NONE, place_of(sink, source, edge->place));

        jobs_edge(jobs, dag->nodes.items[edge->parent].name, dag->nodes.items[edge->child].name,
                  &event);
        array_last(&jobs->edges)->is_weak = edge->is_weak;
        sink_number(sink, span_of("weak"), edge->is_weak ? 1 : NAN);
        sink_emit(sink, &event);
    }
}

static void note_what_is_missing(Jobs *jobs)
{
    size_t unseen = 0;

    array_each(node, &jobs->nodes)
        unseen += node->is_done_before && node->last_attempt == 0;
    if (!jobs->has_graph && jobs->nodes.count > 1)
        sink_note(jobs->sink, "edges", "there is no .dag file, so dependencies are unknown");
    if (jobs->attempts.count == 0 && !jobs->has_engine) {
        sink_note(jobs->sink, "times", "no log tells of a job, so none is known to have run");
        sink_setting(jobs->sink, "log_stops_short", span_of("yes"));
    }
    if (unseen > 0)
        sink_note(jobs->sink, "rescued",
                  "%zu node%s marked DONE and in no log, so counted as succeeded with no attempt",
                  unseen, unseen == 1 ? " is" : "s are");
}

static void parse(const Source *source, const ParseOptions *options, Sink *sink)
{
    const Workflow *workflow = source->details;
    const SourceFile *jobstate = source_file(source, FILE_JOBSTATE);
    Jobs jobs = {sink};

    emit_dag(&jobs, source, &workflow->dag);
    sink_setting(sink, "scheduler", span_of("DAGMan"));
    sink_setting(sink, "scheduler_options", span_of("MAXJOBS and DAGMAN_USER_LOG_SCAN_INTERVAL"));
    pegasus_describe(&jobs, source);
    if (jobstate != NULL)
        jobstate_parse(&jobs, jobstate);
    htcondor_read(&jobs, source, options);
    outputs_read(&jobs, source);
    note_what_is_missing(&jobs);
    job_files_read(&jobs, source);
    array_each(sub, &workflow->subs)
        jobs_emit_sub_workflow(&jobs, span_of(sub->node), span_of(sub->uid));
    jobs_finish(&jobs);
}

const Parser dagman_parser = {
    .name = "dagman",
    .looks_for = "DAGMan and Pegasus logs: a .dag with jobstate.log, .nodes.log or .dagman.out; "
                 "HTCondor event logs; kickstart records",
    .wants = dagman_wants,
    .find = dagman_find,
    .parse = parse,
    .known_by = "such a name, or by a first record such as \"000 (018.000.000) DATE TIME TEXT\"",
    .explain = dagman_explain,
};
