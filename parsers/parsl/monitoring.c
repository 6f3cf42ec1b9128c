/* monitoring.db, which all runs of a runinfo share. Its times are local. */
#include "parsers/common/sqlite_file.h"
#include "parsers/parsl/parsl.h"

typedef struct {
    ParslRun *run;
    const Source *source;
    Buffer name;
} Monitoring;

/* A column's time, or 0. Where the clocks have changed, it is the first that is not before
 * `after_ns`. */
static int64_t time_in(Monitoring *monitoring, sqlite3_stmt *row, int column, int64_t after_ns)
{
    ParslRun *run = monitoring->run;
    int64_t reading_ns = parsl_reading(sqlite_text(row, column));

    if (reading_ns == 0)
        return 0;
    if (!run->has_offsets) {
        Sequence order = {after_ns};
        return local_clock_read(&run->clock, &order, reading_ns);
    }

    int64_t first_ns = reading_ns - later(run->offsets_ns[0], run->offsets_ns[1]);
    return first_ns >= after_ns - MINUTE
               ? first_ns
               : reading_ns - earlier(run->offsets_ns[0], run->offsets_ns[1]);
}

static const char workflow_query[] =
    "SELECT time_began, time_completed FROM workflow WHERE run_id = ?";

static void take_workflow(void *context, sqlite3_stmt *row)
{
    Monitoring *monitoring = context;
    ParslRun *run = monitoring->run;
    const Sources *executors = monitoring->source->details;

    /* An executor's log has true times, and it starts soon after the run. */
    if (!run->has_offsets && executors->count > 0) {
        run->offsets_ns[0] = run->offsets_ns[1] =
            zone_round(parsl_reading(sqlite_text(row, 0)) - executors->items[0].started_ns);
        run->has_offsets = true;
    }
    if (run->start_ns == 0)
        run->start_ns = time_in(monitoring, row, 0, 0);

    int64_t end_ns = time_in(monitoring, row, 1, later(run->start_ns, run->latest_ns));
    if (source_file(monitoring->source, PARSL_LOG) == NULL || !run->has_ended)
        run->latest_ns = later(run->latest_ns, end_ns);
    run->has_ended |= end_ns != 0;
}

static const char task_query[] =
    "SELECT task_id, task_func_name, task_depends FROM task WHERE run_id = ? ORDER BY task_id";

static void take_task(void *context, sqlite3_stmt *row)
{
    ParslRun *run = ((Monitoring *)context)->run;
    int64_t id = sqlite3_column_int64(row, 0);

    parsl_task(run, id)->category = sink_ident(run->sink, "category", sqlite_text(row, 1));
    parsl_set_parents(run, id, sqlite_text(row, 2));
}

/* A try knows its host and its block, and not which manager there it went to. */
static ParslWorker *worker_at(Monitoring *monitoring, Span host, Span block)
{
    monitoring->name.length = 0;
    buffer_printf(&monitoring->name, "%.*s%s%.*s", SPAN_ARGS(host), block.length ? " block-" : "",
                  SPAN_ARGS(block));

    ParslWorker *worker = parsl_worker(monitoring->run, buffer_span(&monitoring->name));
    worker->host = sink_ident(monitoring->run->sink, "host", host);
    return worker;
}

static const char node_query[] =
    "SELECT hostname, block_id, sum(workers), min(since), max(memory) FROM ("
    " SELECT hostname, block_id, max(worker_count) AS workers, min(timestamp) AS since,"
    " max(total_memory) AS memory FROM node WHERE run_id = ? GROUP BY hostname, block_id, uid"
    ") GROUP BY hostname, block_id ORDER BY min(since)";

static void take_node(void *context, sqlite3_stmt *row)
{
    Monitoring *monitoring = context;
    ParslWorker *worker = worker_at(monitoring, sqlite_text(row, 0), sqlite_text(row, 1));

    worker->slots = sqlite_number(row, 2);
    worker->join_ns = time_in(monitoring, row, 3, monitoring->run->start_ns);
    worker->memory_bytes = sqlite_number(row, 4);
}

/* A worker's CPU time adds up over its tasks, so a try's is the difference between its samples. */
static const char try_query[] =
    "SELECT task_id, try_id, task_executor, hostname, block_id, task_try_time_launched,"
    " task_try_time_running, ended, task_try_time_returned, states, task_fail_history, task_joins,"
    " memory, cpu_s, sampled_s FROM try LEFT JOIN ("
    "  SELECT task_id, try_id, group_concat(task_status_name, ' ') || ' ' AS states,"
    "  max(CASE task_status_name WHEN 'running_ended' THEN timestamp END) AS ended"
    "  FROM status WHERE run_id = ?1 GROUP BY task_id, try_id"
    " ) USING (task_id, try_id) LEFT JOIN ("
    "  SELECT task_id, try_id, max(psutil_process_memory_resident) AS memory,"
    "  max(psutil_process_time_user + psutil_process_time_system)"
    "  - min(psutil_process_time_user + psutil_process_time_system) AS cpu_s,"
    "  86400 * (julianday(max(timestamp)) - julianday(min(timestamp))) AS sampled_s"
    "  FROM resource WHERE run_id = ?1 GROUP BY task_id, try_id"
    " ) USING (task_id, try_id) WHERE run_id = ?1 ORDER BY task_id, try_id";

enum {
    TRY_TASK,
    TRY_NUMBER,
    TRY_EXECUTOR,
    TRY_HOST,
    TRY_BLOCK,
    TRY_LAUNCHED,
    TRY_RUNNING,
    TRY_ENDED,
    TRY_RETURNED,
    TRY_STATES,
    TRY_FAILURES,
    TRY_JOINS,
    TRY_MEMORY,
    TRY_CPU,
    TRY_SAMPLED,
};

static void take_times(Monitoring *monitoring, sqlite3_stmt *row, ParslTry *own)
{
    ParslRun *run = monitoring->run;
    int64_t *at_ns = own->try.at_ns;
    Span states = sqlite_text(row, TRY_STATES);
    bool has_failed = span_contains(states, "fail");

    if (at_ns[STEP_READY] == 0)
        at_ns[STEP_READY] = time_in(monitoring, row, TRY_LAUNCHED, run->start_ns);
    at_ns[STEP_START] = time_in(monitoring, row, TRY_RUNNING, at_ns[STEP_READY]);
    at_ns[STEP_END] =
        time_in(monitoring, row, TRY_ENDED, later(at_ns[STEP_READY], at_ns[STEP_START]));

    int64_t returned_ns =
        time_in(monitoring, row, TRY_RETURNED, later(at_ns[STEP_READY], at_ns[STEP_END]));
    if (returned_ns != 0 && (has_failed || span_contains(states, "exec_done ")))
        parsl_end_try(run, own, returned_ns, has_failed,
                      span_until(sqlite_text(row, TRY_FAILURES), "("));
}

static void take_try(void *context, sqlite3_stmt *row)
{
    Monitoring *monitoring = context;
    ParslRun *run = monitoring->run;
    ParslTask *task = parsl_task(run, sqlite3_column_int64(row, TRY_TASK));

    /* Those that were memoized or never launched have a row too. */
    task->is_memoized |= span_contains(sqlite_text(row, TRY_STATES), "memo_done ");
    if (task->is_memoized || parsl_reading(sqlite_text(row, TRY_LAUNCHED)) == 0)
        return;

    ParslTry *own = parsl_try(run, task, sqlite3_column_int64(row, TRY_NUMBER));
    if (own == NULL)
        return;
    task->joins = arena_span(&run->arena, sqlite_text(row, TRY_JOINS));
    own->executor = arena_span(&run->arena, sqlite_text(row, TRY_EXECUTOR));
    if (!span_is_empty(sqlite_text(row, TRY_HOST)) &&
        !span_equals(own->executor, PARSL_OWN_EXECUTOR))
        own->try.worker =
            worker_at(monitoring, sqlite_text(row, TRY_HOST), sqlite_text(row, TRY_BLOCK))->ident;
    take_times(monitoring, row, own);
    own->memory_bytes = fmin(sqlite3_column_double(row, TRY_MEMORY), 1e18);
    own->cpu_s = sqlite3_column_double(row, TRY_CPU);
    own->cpu_wall_s = sqlite3_column_double(row, TRY_SAMPLED);
    if (!span_is_empty(sqlite_text(row, TRY_FAILURES)) &&
        span_equals(span_of(own->try.outcome), "failed"))
        own->exception = arena_span(&run->arena, sqlite_text(row, TRY_FAILURES));
}

static const char interval_query[] =
    "SELECT max(resource_monitoring_interval) FROM resource WHERE run_id = ?";

static void take_interval(void *context, sqlite3_stmt *row)
{
    if (sqlite_number(row, 0) > 0)
        sink_setting(((Monitoring *)context)->run->sink, "sampled_every_s", sqlite_text(row, 0));
}

void parsl_read_monitoring(ParslRun *run, const Source *source, const SourceFile *file)
{
    static const struct {
        const char *sql;
        RowReader *take;
    } queries[] = {{workflow_query, take_workflow},
                   {task_query, take_task},
                   {node_query, take_node},
                   {try_query, take_try},
                   {interval_query, take_interval}};
    Monitoring monitoring = {run, source};
    Error error;
    sqlite3 *db = sqlite_open(file->path, file->shown, &error);
    bool ok = db != NULL;

    for (size_t i = 0; ok && i < LENGTH(queries); i++) {
        if (!(ok = sqlite_each_row(db, queries[i].sql, span_of(source->uid), queries[i].take,
                                   &monitoring, &error)))
            error_context(&error, "cannot read %s as Parsl's", file->shown);
    }
    if (!ok)
        sink_fail(run->sink, &error);
    sqlite3_close(db);
    buffer_free(&monitoring.name);
}
