#include "parsers/snakemake/snakemake.h"

#include <inttypes.h>

typedef struct {
    SnakeRun *run;
    Ident worker;           /* the one machine, where jobs run on Snakemake's own */
    ARRAY(int64_t) made_ns; /* by the ident of a file */
    Dict names, rules;
    ARRAY(int64_t) rule_jobs;
    Buffer name;
    int64_t start_ns, end_ns;
} Emitter;

/* RULE (WILDCARDS), which unlike the job's id is the same in the next invocation. */
static Ident name_task(Emitter *out, const SnakeJob *job)
{
    Buffer *name = &out->name;
    bool is_new;

    name->length = 0;
    buffer_add_span(name, job->rule);
    if (!span_is_empty(job->wildcards))
        buffer_printf(name, " (%.*s)", SPAN_ARGS(job->wildcards));
    dict_add(&out->names, buffer_span(name), &is_new);
    if (!is_new || !job->has_files)
        buffer_printf(name, "%sjob %" PRId64, name->length ? " " : "", job->id);
    return sink_ident(out->run->sink, "task", buffer_span(name));
}

static int64_t *jobs_of_rule(Emitter *out, Span rule)
{
    int32_t number = dict_add(&out->rules, rule, NULL);

    array_reach(&out->rule_jobs, number, 0);
    return &out->rule_jobs.items[number];
}

static void define_task(Emitter *out, Ident task, Span rule, bool has_parents, Place place)
{
    Sink *sink = out->run->sink;
    Event event = event_new("snakemake.job", KIND_TASK_DEF, NONE, place);

    event.task = task;
    event.data = span_is_empty(rule) ? 0 : sink_ident(sink, "category", rule);
    if (!has_parents)
        sink_number(sink, span_of("parents_known"), 0);
    sink_emit(sink, &event);
    ++*jobs_of_rule(out, rule);
}

/* Gives when the last of the files was made. Those that are written are made at `made_ns`. */
static int64_t link_files(Emitter *out, const Try *try, Span list, Kind kind, int64_t made_ns)
{
    int64_t latest_ns = 0;

    for (Span path; snakemake_next_path(&list, &path);) {
        Event event = event_new(kind == KIND_TASK_READS ? "snakemake.input" : "snakemake.output",
                                kind, NONE, try->place);

        event.task = try->task;
        event.data = sink_ident(out->run->sink, "file", path);
        sink_emit(out->run->sink, &event);
        array_reach(&out->made_ns, event.data, 0);
        if (kind == KIND_TASK_WRITES)
            out->made_ns.items[event.data] = made_ns;
        latest_ns = later(latest_ns, out->made_ns.items[event.data]);
    }
    return latest_ns;
}

/* The log has when a try was handed over and when its end was noticed. A record has more. */
static void place_try(const Emitter *out, const SnakeJob *job, Try *try, int64_t possible_ns)
{
    int64_t *at_ns = try->at_ns, ahead_ns = out->run->ahead_ns;
    int64_t handed_ns = later(possible_ns, at_ns[STEP_DISPATCH] - ahead_ns);
    bool is_recorded = try == array_last(&job->tries) && job->metadata.is_there;

    at_ns[STEP_DONE] = try->outcome ? at_ns[STEP_DONE] - ahead_ns : 0;
    at_ns[STEP_READY] = job->is_submitted ? handed_ns : possible_ns;
    at_ns[STEP_DISPATCH] = 0;
    if (is_recorded) {
        at_ns[STEP_START] = job->metadata.start_ns;
        at_ns[STEP_END] =
            job->benchmark.wall_s > 0
                ? at_ns[STEP_START] + llround(job->benchmark.wall_s * 1e6) * MICROSECOND
                : job->metadata.end_ns;
    } else if (!job->is_submitted) {
        at_ns[STEP_START] = handed_ns;
        at_ns[STEP_END] = at_ns[STEP_DONE];
    }
    if (!job->is_submitted && out->worker != 0) {
        try->worker = out->worker;
        at_ns[STEP_DISPATCH] = at_ns[STEP_START];
    }
}

static void emit_job(Emitter *out, SnakeJob *job)
{
    Sink *sink = out->run->sink;
    Ident task = name_task(out, job);
    Try *last = array_last(&job->tries);

    if (job->metadata.is_there)
        sink_text_if_any(sink, "command", job->metadata.command);
    sink_number(sink, span_of("jobid"), (double)job->id);
    define_task(out, task, job->rule, job->has_files, job->tries.items[0].place);
    last->task = task;

    int64_t now_ns = later(out->start_ns, link_files(out, last, job->inputs, KIND_TASK_READS, 0));
    array_each(try, &job->tries) {
        try->task = task;
        place_try(out, job, try, now_ns);
        now_ns = try_emit(sink, "snakemake", try);
    }
    link_files(out, last, job->outputs, KIND_TASK_WRITES, now_ns);
    out->end_ns = later(out->end_ns, now_ns);
    if (job->benchmark.wall_s > 0) {
        sink_number(sink, span_of("wall_s"), job->benchmark.wall_s);
        sink_number(sink, span_of("cpu_s"), job->benchmark.cpu_s);
        sink_number(sink, span_of("memory_bytes"), job->benchmark.memory_bytes);
        try_emit_facts(sink, "snakemake.benchmark", KIND_ATTEMPT_USAGE, last);
    }
    if (job->is_submitted) {
        sink_text(sink, span_of("job_id"), job->external_id);
        try_emit_facts(sink, "snakemake.submission", KIND_ATTEMPT_INFO, last);
    }
}

/* Jobs that have not run are only counted, by rule. One with a `message` may be any rule's. */
static void emit_planned(Emitter *out)
{
    int64_t unknown = *jobs_of_rule(out, span_of(""));

    array_each(planned, &out->run->plan) {
        int64_t missing = planned->jobs - *jobs_of_rule(out, planned->rule);
        int64_t matched = later(0, earlier(unknown, missing));

        unknown -= matched;
        for (int64_t n = 1; n <= missing - matched && !sink_has_failed(out->run->sink); n++) {
            out->name.length = 0;
            buffer_printf(&out->name, "%.*s (not run, %" PRId64 ")", SPAN_ARGS(planned->rule), n);
            define_task(out, sink_ident(out->run->sink, "task", buffer_span(&out->name)),
                        planned->rule, false, (Place){0});
        }
    }
}

static void emit_machine(Emitter *out)
{
    const SnakeRun *run = out->run;
    Event def = event_new("snakemake.machine", KIND_WORKER_DEF, NONE, (Place){0});
    Event join = event_new("runsilo.machine.join", KIND_WORKER_JOIN, out->start_ns, (Place){0});
    Allocation size = run->provided;

    out->worker = def.worker = join.worker =
        sink_ident(run->sink, "worker", span_is_empty(run->host) ? span_of("local") : run->host);
    def.data = span_is_empty(run->host) ? 0 : sink_ident(run->sink, "host", run->host);
    def.value = size.cores;
    size.cores = size.wall_s = NAN;
    allocation_add_attrs(run->sink, &size);
    sink_emit(run->sink, &def);
    sink_emit(run->sink, &join);
}

static void emit_run(SnakeRun *run)
{
    Emitter out = {run, .start_ns = run->start_ns - run->ahead_ns,
                   .end_ns = run->latest_ns - run->ahead_ns};
    Event start = event_new("snakemake.start", KIND_ENGINE_START, out.start_ns, (Place){0});

    sink_emit(run->sink, &start);
    if (!span_is_empty(run->version))
        sink_setting(run->sink, "version", run->version);
    if (!run->is_remote)
        emit_machine(&out);
    array_each(job, &run->jobs)
        emit_job(&out, job);
    /* A checkpoint may have made some of the plan needless. */
    if (run->has_failed || !(run->has_ended || run->is_all_done))
        emit_planned(&out);

    Event stop =
        event_new("snakemake.stop", KIND_ENGINE_STOP, later(out.start_ns, out.end_ns), (Place){0});
    stop.value = run->has_failed ? 1 : NAN;
    if (run->has_ended || run->is_all_done)
        sink_emit(run->sink, &stop);
    free(out.made_ns.items);
    free(out.rule_jobs.items);
    dict_free(&out.names);
    dict_free(&out.rules);
    buffer_free(&out.name);
}

static void parse(const Source *source, const ParseOptions *options, Sink *sink)
{
    SnakeRun run = {sink, source->details, {options->zone}, .provided = UNKNOWN_ALLOCATION};

    snakemake_read_log(&run, source->files.items);
    if (!snakemake_read_records(&run))
        local_clock_tell(&run.clock, sink);
    if (run.latest_ns != 0)
        emit_run(&run);
    else
        sink_setting(sink, "log_stops_short", span_of("yes"));
    array_each(job, &run.jobs)
        free(job->tries.items);
    free(run.jobs.items);
    free(run.plan.items);
    dict_free(&run.job_ids);
    arena_free(&run.arena);
}

static bool explain(Span name, Span head, Buffer *why)
{
    if (span_ends_with(name, ".snakemake.log"))
        buffer_add(why, "it is a log of Snakemake's in which no job has started");
    else if (span_starts_with(head, "s\th:m:s"))
        buffer_add(
            why, "it is a benchmark of Snakemake's; load the working folder, with its .snakemake");
    return why->length > 0;
}

const Parser snakemake_parser = {
    .name = "snakemake",
    .looks_for = "Snakemake's .snakemake/log",
    .wants = snakemake_wants,
    .find = snakemake_find,
    .parse = parse,
    .known_by = "the name *.snakemake.log, and a job in it",
    .explain = explain,
};
