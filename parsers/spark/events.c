/* What each of Spark's listener events says about the application. */
#include <inttypes.h>

#include "base/clock.h"
#include "parsers/spark/spark.h"

#define LONGEST_DETAIL 2000
#define MOST_PROFILES 100000
#define READ "Shuffle Read Metrics"
#define WRITE "Shuffle Write Metrics"

const Metric spark_metrics[METRIC_COUNT] = {
    {"deserialize_s", NULL, "Executor Deserialize Time", 6},
    {"run_s", NULL, "Executor Run Time", 6},
    {"serialize_s", NULL, "Result Serialization Time", 6},
    {"fetch_wait_s", READ, "Fetch Wait Time", 6},
    {"shuffle_write_s", WRITE, "Shuffle Write Time", 0},
    {"cpu_s", NULL, "Executor CPU Time", 0},
    {"gc_s", NULL, "JVM GC Time", 6},
    {"memory_bytes", NULL, "Peak Execution Memory", 0},
    {"result_bytes", NULL, "Result Size", 0},
    {"memory_spilled_bytes", NULL, "Memory Bytes Spilled", 0},
    {"disk_spilled_bytes", NULL, "Disk Bytes Spilled", 0},
    {"input_bytes", "Input Metrics", "Bytes Read", 0},
    {"input_records", "Input Metrics", "Records Read", 0},
    {"output_bytes", "Output Metrics", "Bytes Written", 0},
    {"output_records", "Output Metrics", "Records Written", 0},
    {"shuffle_remote_bytes", READ, "Remote Bytes Read", 0},
    {"shuffle_local_bytes", READ, "Local Bytes Read", 0},
    {"shuffle_read_records", READ, "Total Records Read", 0},
    {"shuffle_write_bytes", WRITE, "Shuffle Bytes Written", 0},
    {"shuffle_write_records", WRITE, "Shuffle Records Written", 0},
    {"deserialize_cpu_s", NULL, "Executor Deserialize CPU Time", 0},
};

/* No other property is stored, since any may hold a password. */
static const char *const tuning[] = {"spark.default.parallelism",
                                     "spark.driver.cores",
                                     "spark.driver.memory",
                                     "spark.dynamicAllocation.enabled",
                                     "spark.dynamicAllocation.maxExecutors",
                                     "spark.dynamicAllocation.minExecutors",
                                     "spark.executor.cores",
                                     "spark.executor.instances",
                                     "spark.executor.memory",
                                     "spark.executor.memoryOverhead",
                                     "spark.cores.max",
                                     "spark.memory.fraction",
                                     "spark.memory.offHeap.size",
                                     "spark.memory.storageFraction",
                                     "spark.scheduler.mode",
                                     "spark.serializer",
                                     "spark.speculation",
                                     "spark.sql.adaptive.enabled",
                                     "spark.sql.autoBroadcastJoinThreshold",
                                     "spark.sql.files.maxPartitionBytes",
                                     "spark.sql.shuffle.partitions",
                                     "spark.task.cpus"};

static int64_t whole(const Json *object, const char *key)
{
    return json_scaled(object, key, 0);
}

/* 0 means "not yet". */
static int64_t instant(const Json *object, const char *key)
{
    int64_t ns = json_scaled(object, key, 6);
    return ns > 0 && ns < LATEST_INSTANT ? ns : NONE;
}

static void update(int64_t *known, int64_t value)
{
    *known = value == NONE ? *known : value;
}

static void set_if_given(Application *app, const char *key, Span value)
{
    if (!span_is_empty(value))
        sink_setting(app->sink, key, value);
}

Ident application_stage(Application *app, const char *domain, int64_t id)
{
    app->scratch.length = 0;
    buffer_printf(&app->scratch, "%s%" PRId64, strcmp(domain, "category") == 0 ? "stage " : "", id);
    return sink_ident(app->sink, domain, buffer_span(&app->scratch));
}

static int32_t executor_number(Application *app, Span id, Span host, int64_t seen_ns)
{
    bool added;
    int32_t number = dict_add(&app->executor_ids, id, &added);

    if (added)
        array_push(&app->executors, (Executor){sink_ident(app->sink, "worker", id), 0, NONE, NONE,
                                               NONE, NONE, NONE, .place = sink_place(app->sink)});

    Executor *executor = &app->executors.items[number - 1];
    if (executor->host == 0 && !span_is_empty(host))
        executor->host = sink_ident(app->sink, "host", host);
    if (seen_ns != NONE && (executor->seen_ns == NONE || seen_ns < executor->seen_ns))
        executor->seen_ns = seen_ns;
    return number;
}

static Executor *executor_of(Application *app, Span id, Span host, int64_t seen_ns)
{
    int32_t number = executor_number(app, id, host, seen_ns);
    return &app->executors.items[number - 1];
}

static void declare_stage(Application *app, const Json *info)
{
    int64_t id = whole(info, "Stage ID");
    bool added = false;

    if (id != NONE)
        dict_add(&app->stage_ids, DICT_KEY(id), &added);
    if (!added)
        return;

    Event event = event_new("spark.stage", KIND_STAGE_DEF, NONE, sink_place(app->sink));
    event.data = application_stage(app, "stage", id);
    event.seq = id;
    event.value = json_number(info, "Number of Tasks");
    sink_text_if_any(app->sink, "title", json_text(info, "Stage Name"));
    sink_emit(app->sink, &event);
    json_each(parent, json_member(info, "Parent IDs")) {
        Event edge = event_new("spark.stage.parent", KIND_STAGE_EDGE, NONE, event.place);

        edge.data = event.data;
        edge.peer = sink_ident(app->sink, "stage", parent->text);
        sink_number(app->sink, span_of("blocking"), 1);
        sink_emit(app->sink, &edge);
    }
}

/* 0 if the object names no stage. */
static int32_t stage_run_number(Application *app, const Json *object)
{
    int64_t key[] = {whole(object, "Stage ID"), later(0, whole(object, "Stage Attempt ID"))};
    bool added = false;
    int32_t number = key[0] == NONE ? 0 : dict_add(&app->stage_run_ids, DICT_KEY(key), &added);

    declare_stage(app, object);
    if (added)
        array_push(&app->stage_runs, (StageRun){key[0], key[1], NONE, NONE, NONE, NONE,
                                                .place = sink_place(app->sink)});
    return number;
}

static Span first_part(Application *app, Span text)
{
    Span kept = {text.data, text.length < LONGEST_DETAIL ? text.length : LONGEST_DETAIL};

    app->scratch.length = 0;
    buffer_printf(&app->scratch, "%.*s%s", SPAN_ARGS(kept),
                  kept.length < text.length ? " [...]" : "");
    return arena_span(&app->arena, buffer_span(&app->scratch));
}

static void on_stage(Application *app, const Json *event)
{
    const Json *info = json_member(event, "Stage Info");
    int32_t number = stage_run_number(app, info);

    if (number == 0) {
        sink_reject(app->sink, "a stage's event with no Stage ID");
        return;
    }

    StageRun *run = &app->stage_runs.items[number - 1];
    update(&run->profile, whole(info, "Resource Profile Id"));
    update(&run->tasks, whole(info, "Number of Tasks"));
    update(&run->submitted_ns, instant(info, "Submission Time"));
    update(&run->completed_ns, instant(info, "Completion Time"));
    if (json_member(info, "Failure Reason") != NULL)
        run->failure = first_part(app, span_until(json_text(info, "Failure Reason"), "\n"));
}

/* A sample of an executor's memory, which is 0 if none was taken. */
static void on_memory(Application *app, const Json *event)
{
    const Json *own = json_member(event, "Task Executor Metrics");
    int64_t bytes = whole(own ? own : json_member(event, "Executor Metrics"), "JVMHeapMemory");
    int32_t number = bytes > 0 ? stage_run_number(app, event) : 0;

    if (number != 0) {
        StageRun *run = &app->stage_runs.items[number - 1];
        run->peak_heap_bytes = later(run->peak_heap_bytes, bytes);
    }
}

static void on_job(Application *app, const Json *event)
{
    int64_t id = whole(event, "Job ID");
    bool added;
    int32_t number = dict_add(&app->job_ids, DICT_KEY(id), &added);

    if (added)
        array_push(&app->jobs, (SparkJob){id, NONE, NONE, .place = sink_place(app->sink)});

    SparkJob *job = &app->jobs.items[number - 1];
    update(&job->submitted_ns, instant(event, "Submission Time"));
    update(&job->completed_ns, instant(event, "Completion Time"));
    if (json_member(event, "Job Result") != NULL)
        job->result =
            arena_span(&app->arena, json_text(json_member(event, "Job Result"), "Result"));
    job->was_replanned |= span_contains(
        json_text(json_member(json_member(event, "Job Result"), "Exception"), "Message"),
        "Adaptive query execution has replanned");
    json_each(info, json_member(event, "Stage Infos"))
        declare_stage(app, info);
    app->scratch.length = 0;
    json_each(stage, json_member(event, "Stage IDs"))
        buffer_printf(&app->scratch, "%s%.*s", app->scratch.length ? " " : "",
                      SPAN_ARGS(stage->text));
    if (app->scratch.length > 0)
        job->stages = arena_span(&app->arena, buffer_span(&app->scratch));
}

static Span detail_of(Application *app, const Json *reason)
{
    static const char *const keys[] = {"Description", "Loss Reason", "Kill Reason", "Message"};
    Buffer text = {0};

    buffer_add_span(&text, json_text(reason, "Class Name"));
    for (size_t i = 0; i < LENGTH(keys); i++) {
        Span own = json_text(reason, keys[i]);

        if (!span_is_empty(own))
            buffer_printf(&text, "%s%.*s", text.length ? ": " : "", SPAN_ARGS(own));
    }

    Span detail = text.length ? first_part(app, buffer_span(&text)) : (Span){0};
    buffer_free(&text);
    return detail;
}

/* A second end, Resubmitted, tells that the output was lost later. The first one stands. */
static void end_task(Application *app, TaskRun *run, const Json *event)
{
    const Json *info = json_member(event, "Task Info"),
               *metrics = json_member(event, "Task Metrics");
    const Json *reason = json_member(event, "Task End Reason");

    run->was_resubmitted |= span_equals(json_text(reason, "Reason"), "Resubmitted");
    if (run->finish_ns != NONE)
        return;
    run->finish_ns = later(run->launch_ns, instant(info, "Finish Time"));
    run->fetch_ns = instant(info, "Getting Result Time");
    if (run->fetch_ns < run->launch_ns || run->fetch_ns > run->finish_ns)
        run->fetch_ns = NONE;
    run->end_place = sink_place(app->sink);
    run->reason = arena_span(&app->arena, run->was_resubmitted ? span_of("Success")
                                                               : json_text(reason, "Reason"));
    run->detail = detail_of(app, reason);
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        const Metric *metric = &spark_metrics[i];
        int64_t value = json_scaled(metric->group ? json_member(metrics, metric->group) : metrics,
                                    metric->source, metric->scale);

        run->metrics[i] = value >= 0 && value < LATEST_INSTANT / 4 ? value : NONE;
    }
}

static void on_task(Application *app, const Json *event)
{
    const Json *info = json_member(event, "Task Info");
    int64_t id = whole(info, "Task ID"), launch_ns = instant(info, "Launch Time");
    int32_t stage_run = id == NONE || launch_ns == NONE ? 0 : stage_run_number(app, event);
    bool added;

    if (stage_run == 0) {
        sink_reject(app->sink, "a task's event with no Task ID, Stage ID or Launch Time");
        return;
    }

    int32_t number = dict_add(&app->task_ids, DICT_KEY(id), &added);
    if (added) {
        const StageRun *stage = &app->stage_runs.items[stage_run - 1];
        int64_t partition = whole(info, "Partition ID");
        int32_t executor = executor_number(app, json_text(info, "Executor ID"),
                                           json_text(info, "Host"), launch_ns);

        /* A repeated stage numbers its tasks afresh, so only a Partition ID ties them to the first.
         */
        app->scratch.length = 0;
        buffer_add_int(&app->scratch, stage->id);
        if (partition < 0 && stage->attempt > 0)
            buffer_printf(&app->scratch, ".%" PRId64, stage->attempt);
        partition = partition < 0 ? later(0, whole(info, "Index")) : partition;
        buffer_printf(&app->scratch, ":%" PRId64, partition);
        app->executors.items[executor - 1].is_counted = true;
        array_push(&app->task_runs,
                   (TaskRun){id, whole(info, "Attempt"), partition, stage_run, executor,
                             sink_ident(app->sink, "task", buffer_span(&app->scratch)), launch_ns,
                             NONE, NONE,
                             .is_speculative = span_equals(json_text(info, "Speculative"), "true"),
                             .start_place = sink_place(app->sink)});
    }
    if (json_member(event, "Task End Reason") != NULL)
        end_task(app, &app->task_runs.items[number - 1], event);
}

static void on_executor_added(Application *app, const Json *event)
{
    const Json *info = json_member(event, "Executor Info");
    Executor *executor =
        executor_of(app, json_text(event, "Executor ID"), json_text(info, "Host"), NONE);

    executor->is_counted = true;
    executor->added_ns = instant(event, "Timestamp");
    executor->cores = whole(info, "Total Cores");
    executor->place = sink_place(app->sink);
}

static void on_executor_removed(Application *app, const Json *event)
{
    Executor *executor = executor_of(app, json_text(event, "Executor ID"), (Span){0}, NONE);

    executor->removed_ns = instant(event, "Timestamp");
    executor->removed_reason =
        first_part(app, span_until(json_text(event, "Removed Reason"), "\n"));
}

static void on_block_manager(Application *app, const Json *event)
{
    const Json *id = json_member(event, "Block Manager ID");

    executor_of(app, json_text(id, "Executor ID"), json_text(id, "Host"),
                instant(event, "Timestamp"))
        ->storage_bytes = whole(event, "Maximum Memory");
}

static void on_environment(Application *app, const Json *event)
{
    const Json *jvm = json_member(event, "JVM Information");

    double task_cores = json_number(json_member(event, "Spark Properties"), "spark.task.cpus");

    app->task_cores = task_cores > 0 && task_cores < 1e6 ? task_cores : 1;
    set_if_given(app, "java_version", json_text(jvm, "Java Version"));
    set_if_given(app, "scala_version", json_text(jvm, "Scala Version"));
    for (size_t i = 0; i < LENGTH(tuning); i++)
        set_if_given(app, tuning[i], json_text(json_member(event, "Spark Properties"), tuning[i]));
}

static void on_profile(Application *app, const Json *event)
{
    int64_t id = whole(event, "Resource Profile Id");
    double cores =
        json_number(json_member(json_member(event, "Task Resource Requests"), "cpus"), "Amount");

    if (id < 0 || id >= MOST_PROFILES || !(cores > 0 && cores < 1e6))
        return;
    array_reach(&app->profile_cores, id, NAN);
    app->profile_cores.items[id] = cores;
}

void application_start_part(Application *app, int64_t number)
{
    if (number - 1 > app->parts_read && !app->lacks_part) {
        sink_note(app->sink, "missing", "part %" PRId64 " of the rolling log is missing",
                  app->parts_read + 1);
        app->lacks_part = true;
    }
    app->parts_read = number;
}

/* Databricks starts each part so, in place of LogStart, and counts them from 0. */
static void on_databricks_start(Application *app, const Json *event)
{
    int64_t number = whole(event, "Rollover Number");

    set_if_given(app, "version", json_text(event, "Spark Version"));
    if (number >= 0 && number < INT32_MAX)
        application_start_part(app, number + 1);
}

static void on_log_start(Application *app, const Json *event)
{
    set_if_given(app, "version", json_text(event, "Spark Version"));
}

static void on_application_start(Application *app, const Json *event)
{
    Event start = event_new("spark.application.start", KIND_ENGINE_START,
                            instant(event, "Timestamp"), sink_place(app->sink));

    app->start_ns = start.time_ns;
    sink_emit(app->sink, &start);
    set_if_given(app, "application", json_text(event, "App Name"));
    set_if_given(app, "application_id", json_text(event, "App ID"));
    set_if_given(app, "user", json_text(event, "User"));
}

/* A driver exits with 0 after a job has failed, so only another code decides the outcome. */
static void on_application_end(Application *app, const Json *event)
{
    Event stop = event_new("spark.application.end", KIND_ENGINE_STOP, instant(event, "Timestamp"),
                           sink_place(app->sink));

    app->stop_ns = stop.time_ns;
    stop.value = json_number(event, "ExitCode") == 0 ? NAN : json_number(event, "ExitCode");
    sink_emit(app->sink, &stop);
}

void application_add_event(Application *app, const Json *event)
{
    static const struct {
        const char *name;
        void (*handle)(Application *, const Json *);
    } handlers[] = {{"TaskStart", on_task},
                    {"TaskEnd", on_task},
                    {"TaskEnd", on_memory},
                    {"StageExecutorMetrics", on_memory},
                    {"StageSubmitted", on_stage},
                    {"StageCompleted", on_stage},
                    {"JobStart", on_job},
                    {"JobEnd", on_job},
                    {"ExecutorAdded", on_executor_added},
                    {"ExecutorRemoved", on_executor_removed},
                    {"BlockManagerAdded", on_block_manager},
                    {"EnvironmentUpdate", on_environment},
                    {"ResourceProfileAdded", on_profile},
                    {"LogStart", on_log_start},
                    {"DBCEventLoggingListenerMetadata", on_databricks_start},
                    {"ApplicationStart", on_application_start},
                    {"ApplicationEnd", on_application_end}};
    Span name = json_text(event, "Event");

    span_skip(&name, "SparkListener");
    for (size_t i = 0; i < LENGTH(handlers); i++) {
        if (span_equals(name, handlers[i].name))
            handlers[i].handle(app, event);
    }
}

void application_free(Application *app)
{
    Dict *dicts[] = {&app->executor_ids, &app->stage_ids, &app->stage_run_ids, &app->job_ids,
                     &app->task_ids};

    for (size_t i = 0; i < LENGTH(dicts); i++)
        dict_free(dicts[i]);
    free(app->executors.items);
    free(app->stage_runs.items);
    free(app->jobs.items);
    free(app->profile_cores.items);
    free(app->task_runs.items);
    arena_free(&app->arena);
    buffer_free(&app->scratch);
}
