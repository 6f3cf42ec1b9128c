#include "parsers/parsl/parsl.h"

/* ---- The model ---- */

ParslTask *parsl_task(ParslRun *run, int64_t id)
{
    bool added;
    int32_t number = dict_add(&run->task_ids, DICT_KEY(id), &added);

    if (added)
        array_push(&run->tasks,
                   (ParslTask){id, sink_numbered(run->sink, "task", id), .place = run->place});
    return &run->tasks.items[number - 1];
}

ParslWorker *parsl_worker(ParslRun *run, Span name)
{
    bool added;
    int32_t number = dict_add(&run->worker_names, name, &added);

    if (added)
        array_push(&run->workers, (ParslWorker){sink_ident(run->sink, "worker", name), .slots = NAN,
                                                .memory_bytes = NAN});
    return &run->workers.items[number - 1];
}

ParslTry *parsl_try(ParslRun *run, ParslTask *task, int64_t number)
{
    if (number == (int64_t)task->tries.count) {
        ParslTry next = {NEW_TRY};

        next.try.task = task->ident;
        next.try.place = run->place;
        array_push(&task->tries, next);
    }
    return number >= 0 && (size_t)number < task->tries.count ? &task->tries.items[number] : NULL;
}

void parsl_set_parents(ParslRun *run, int64_t id, Span list)
{
    ParslTask *task = parsl_task(run, id);
    int64_t parent;

    for (bool is_wanted = task->parents.count == 0; is_wanted && !span_is_empty(list);) {
        Span item = span_until(list, ",");

        list = span_from(list, item.length + (item.length < list.length));
        item = span_trim(item);
        span_skip(&item, "task ");

        /* A future of a file, or one that is not Parsl's, is printed as an object. */
        bool is_task = span_to_int(item, &parent) && parent != id;
        int32_t number = is_task ? dict_find(&run->task_ids, DICT_KEY(parent)) : 0;
        if (number != 0)
            array_push(&task->parents, number);
    }
}

void parsl_end_try(ParslRun *run, ParslTry *own, int64_t time_ns, bool has_failed, Span exception)
{
    if (own->try.outcome == NULL) {
        own->try.outcome = has_failed ? "failed" : "succeeded";
        own->try.at_ns[STEP_DONE] = time_ns;
    }
    if (has_failed && own->try.reason == 0 && !span_is_empty(exception))
        own->try.reason = sink_ident(run->sink, "reason", exception);
}

/* ---- Emitting ---- */

static void emit_worker(Sink *sink, const ParslWorker *worker)
{
    Event def = event_new("parsl.node", KIND_WORKER_DEF, NONE, (Place){0});
    Event join = event_new("parsl.node.first_heard", KIND_WORKER_JOIN, worker->join_ns, (Place){0});

    def.worker = join.worker = worker->ident;
    def.data = worker->host;
    def.value = worker->slots;
    sink_number(sink, span_of("memory_bytes"), worker->memory_bytes);
    sink_emit(sink, &def);
    if (worker->join_ns != 0)
        sink_emit(sink, &join);
}

/* A worker's clock may be off, so its times are held within the launch and the result. */
static void emit_try(ParslRun *run, ParslTry *own)
{
    Try *try = &own->try;
    int64_t *at_ns = try->at_ns;

    if (at_ns[STEP_START] != 0 && at_ns[STEP_END] == 0)
        at_ns[STEP_END] = at_ns[STEP_DONE];
    for (TryStep step = STEP_START; step <= STEP_END && at_ns[STEP_DONE] != 0; step++)
        at_ns[step] = earlier(at_ns[step], at_ns[STEP_DONE]);
    at_ns[STEP_DISPATCH] = at_ns[STEP_START];
    /* Where no log tells of workers, a try is with its executor from its launch. */
    if (run->workers.count == 0 && at_ns[STEP_START] == 0)
        at_ns[STEP_DISPATCH] = at_ns[STEP_SENT] = at_ns[STEP_READY];
    try->given.cores = span_equals(own->executor, PARSL_OWN_EXECUTOR) ? 0 : 1;
    run->latest_ns = later(run->latest_ns, try_emit(run->sink, "parsl", try));
    if (own->memory_bytes > 0) {
        sink_number(run->sink, span_of("memory_bytes"), own->memory_bytes);
        if (own->cpu_wall_s > 0)
            sink_number(run->sink, span_of("cpu_pct"), round(100 * own->cpu_s / own->cpu_wall_s));
        try_emit_facts(run->sink, "parsl.resource", KIND_ATTEMPT_USAGE, try);
    }
}

static void emit_task(ParslRun *run, ParslTask *task)
{
    Sink *sink = run->sink;
    Event event = event_new("parsl.task", KIND_TASK_DEF, NONE, task->place);
    int32_t attempts = 0;

    event.task = task->ident;
    event.data = task->category;
    event.seq = task->id;
    sink_text_if_any(sink, "command", task->command);
    sink_text_if_any(sink, "joins", task->joins);
    if (task->is_memoized)
        sink_text(sink, span_of("state"), span_of("succeeded"));
    sink_emit(sink, &event);
    array_each(parent, &task->parents) {
        Event edge = event_new("parsl.task.depends", KIND_TASK_EDGE, NONE, task->place);

        edge.task = task->ident;
        edge.peer = run->tasks.items[*parent - 1].ident;
        sink_emit(sink, &edge);
    }
    array_each(own, &task->tries) {
        attempts += (int32_t)later(1, own->attempts);
        own->try.number = attempts;
        if (own->attempts == 0)
            emit_try(run, own);
        sink_text_if_any(sink, "executor", own->executor);
        sink_text_if_any(sink, "stderr_tail", own->exception);
        try_emit_facts(sink, "parsl.try", KIND_ATTEMPT_INFO, &own->try);
    }
}

static void emit_run(ParslRun *run, const Source *source)
{
    Sink *sink = run->sink;
    const Sources *executors = source->details;
    Event start = event_new("parsl.start", KIND_ENGINE_START, run->start_ns, (Place){0});

    sink_setting(sink, "submitted_by", span_of("program"));
    if (run->start_ns != 0)
        sink_emit(sink, &start);
    array_each(executor, executors)
        parsl_join_executor(run, executor);
    array_each(task, &run->tasks)
        emit_task(run, task);
    array_each(worker, &run->workers) {
        if (executors->count == 0 || worker->join_ns != 0)
            emit_worker(sink, worker);
    }
    if (executors->count == 0 && run->workers.count == 0 && run->tasks.count > 0)
        sink_note(sink, "times",
                  "without MonitoringHub or its workers' logs, Parsl tells when a task was "
                  "launched and when its result came, but not when or where it ran; so its time "
                  "in a queue counts as executing");

    Event stop =
        event_new("parsl.stop", KIND_ENGINE_STOP, later(run->start_ns, run->latest_ns), (Place){0});
    if (run->has_ended)
        sink_emit(sink, &stop);
    else
        sink_setting(sink, "log_stops_short", span_of("yes"));
}

static void parse(const Source *source, const ParseOptions *options, Sink *sink)
{
    ParslRun run = {sink, options, {options->zone}};
    const SourceFile *monitoring = source_file(source, PARSL_MONITORING);

    parsl_read_logs(&run, source);
    if (monitoring != NULL) {
        run.place = sink_place_in(sink, monitoring, 0);
        parsl_read_monitoring(&run, source, monitoring);
    }
    local_clock_tell(&run.clock, sink);
    emit_run(&run, source);
    array_each(task, &run.tasks) {
        free(task->parents.items);
        free(task->tries.items);
    }
    free(run.tasks.items);
    free(run.workers.items);
    dict_free(&run.task_ids);
    dict_free(&run.worker_names);
    arena_free(&run.arena);
}

static bool explain(Span name, Span head, Buffer *why)
{
    (void)head;
    if (span_ends_with(name, "parsl.log"))
        buffer_add(why, "it has no line \"Run id is\", with which Parsl's log begins");
    else if (span_ends_with(name, "parsl.jsonlog"))
        buffer_add(why,
                   "it is Parsl's log as JSON, which is not read; load parsl.log or monitoring.db");
    return why->length > 0;
}

const Parser parsl_parser = {
    .name = "parsl",
    .looks_for = "Parsl's runinfo, with parsl.log or monitoring.db",
    .wants = parsl_wants,
    .find = parsl_find,
    .parse = parse,
    .known_by = "the names parsl.log and monitoring.db",
    .explain = explain,
};
