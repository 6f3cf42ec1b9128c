/* parsl.log, and the logs of HighThroughputExecutor's workers, which have the same form. */
#include "base/date.h"
#include "parsers/parsl/parsl.h"

typedef struct {
    int64_t task, try;
} TryId;

typedef struct {
    ParslRun *run;
    Sequence times;
    int64_t now_ns;
    Dict executor_ids;     /* "LABEL ID" */
    ARRAY(TryId) launched; /* one for each of those */
    Buffer key;
} Log;

int64_t parsl_reading(Span text)
{
    Date date = {0};
    int64_t ns;

    return date_take(&text, &date) && date_local_ns(&date, &ns) ? ns : 0;
}

/* "EPOCH DATE TIME PROCESS THREAD MODULE FUNCTION LEVEL: message", or "DATE TIME ... [LEVEL]
 * message". */
bool parsl_read_line(Span text, ParslLine *line)
{
    static const char *const levels[] = {" DEBUG: ", " INFO: ", " WARNING: ", " ERROR: ", "] "};
    Span rest = text;

    if (span_to_scaled(span_next_word(&rest), 9, &line->ns) && line->ns > 0 &&
        line->ns < LATEST_INSTANT)
        text = span_trim(rest);
    else
        line->ns = 0;
    line->local_ns = parsl_reading(text);
    line->message = (Span){0};
    for (size_t i = 0; i < LENGTH(levels) && line->local_ns != 0; i++) {
        rest = text;
        if (span_skip_past(&rest, levels[i]) && rest.length > line->message.length)
            line->message = rest;
    }
    line->message = span_trim(line->message);
    return line->local_ns != 0;
}

static Span key_of(Log *log, Span executor, Span id)
{
    log->key.length = 0;
    buffer_printf(&log->key, "%.*s %.*s", SPAN_ARGS(executor), SPAN_ARGS(id));
    return buffer_span(&log->key);
}

/* "try 0 launched on executor htex with executor id 1", where older versions have no try or id. */
static void read_launch(Log *log, ParslTask *task, Span rest)
{
    int64_t number = (int64_t)task->tries.count;
    bool added;

    if (span_skip(&rest, "try "))
        span_to_int(span_next_word(&rest), &number);

    /* A quick task may end before its launch is logged. */
    ParslTry *own = parsl_try(log->run, task, number);
    if (own == NULL || !span_skip_past(&rest, "launched on executor ")) {
        sink_reject(log->run->sink, "a launch that follows no earlier try");
        return;
    }

    Span label = rest;
    if (span_split_at(&rest, " with executor id ", &label)) {
        dict_add(&log->executor_ids, key_of(log, label, rest), &added);
        if (added)
            array_push(&log->launched, (TryId){task->id, number});
    }
    own->executor = arena_span(&log->run->arena, label);
    own->try.at_ns[STEP_READY] = own->try.outcome ? own->try.at_ns[STEP_DONE] : log->now_ns;
}

static void read_success(Log *log, ParslTask *task)
{
    size_t count = task->tries.count;
    bool is_open =
        count > 0 && !span_equals(span_of(array_last(&task->tries)->try.outcome), "failed");

    if (!task->is_memoized)
        parsl_end_try(log->run, parsl_try(log->run, task, (int64_t)count - is_open), log->now_ns,
                      false, (Span){0});
}

static void read_failure(Log *log, ParslTask *task, int64_t number, Span rest)
{
    Span exception = span_skip_past(&rest, " of type ") ? rest : (Span){0};

    /* One whose parent has failed fails too, but was never launched. */
    if (number >= 0 && (size_t)number < task->tries.count)
        parsl_end_try(log->run, &task->tries.items[number], log->now_ns, true, exception);
}

static void read_task_news(Log *log, int64_t id, Span rest)
{
    ParslRun *run = log->run;
    bool is_known = dict_find(&run->task_ids, DICT_KEY(id)) != 0;
    Span words = rest;
    int64_t number;

    if (span_skip(&rest, "submitted for App ")) {
        parsl_task(run, id)->category = sink_ident(run->sink, "category", span_until(rest, ","));
        if (span_skip_past(&rest, ", waiting on "))
            parsl_set_parents(run, id, rest);
    } else if (!is_known) {
        if (span_contains(rest, "launched on executor "))
            sink_reject(run->sink, "a launch of a task that no line submits");
    } else if (span_contains(rest, "launched on executor ")) {
        read_launch(log, parsl_task(run, id), rest);
    } else if (span_skip(&words, "try ") && span_to_int(span_next_word(&words), &number) &&
               span_equals(span_next_word(&words), "failed")) {
        read_failure(log, parsl_task(run, id), number, rest);
    } else if (span_starts_with(rest, "failed after ") || span_ends_with(rest, " to failed")) {
        read_failure(log, parsl_task(run, id), (int64_t)parsl_task(run, id)->tries.count - 1, rest);
    } else if (span_ends_with(rest, "memo_done") || span_ends_with(rest, "memo_done)")) {
        parsl_task(run, id)->is_memoized = true;
    } else if (span_ends_with(rest, " to exec_done") || span_starts_with(rest, "completed")) {
        read_success(log, parsl_task(run, id));
    }
}

static void read_message(Log *log, Span message)
{
    ParslRun *run = log->run;
    int64_t id;

    if (span_skip(&message, "Task ") || span_skip(&message, "Parsl task ")) {
        if (span_to_int(span_next_word(&message), &id))
            read_task_news(log, id, span_trim(message));
    } else if (span_skip(&message, "Reusing cached result for task ") &&
               span_to_int(message, &id)) {
        parsl_task(run, id)->is_memoized = true;
    } else if (span_skip(&message, "Parsl version: ")) {
        sink_setting(run->sink, "version", message);
    } else {
        run->has_ended |= span_equals(message, "DFK cleanup complete") ||
                          span_equals(message, "Unregistering atexit hook");
    }
}

static void read_main_log(Log *log, const SourceFile *file)
{
    ParslRun *run = log->run;
    ParslLine own;

    sink_open(run->sink, file);
    for (Line line; sink_next_line(run->sink, &line);) {
        if (!parsl_read_line(line.text, &own) || (line.is_unterminated && !run->has_ended))
            continue;
        log->now_ns = own.ns ? own.ns : local_clock_read(&run->clock, &log->times, own.local_ns);
        run->offsets_ns[1] = zone_round(own.local_ns - log->now_ns);
        if (run->start_ns == 0) {
            run->start_ns = log->now_ns;
            run->offsets_ns[0] = run->offsets_ns[1];
            run->has_offsets = true;
        }
        /* The program may live on, and log on, after its run. */
        if (!run->has_ended)
            run->latest_ns = later(run->latest_ns, log->now_ns);
        run->place = sink_place(run->sink);
        read_message(log, own.message);
    }
}

/* Its name is LABEL/block-N/MANAGER/worker_N.log, and the workers of one manager are one of ours.
 */
static void read_worker_log(Log *log, const SourceFile *file)
{
    ParslRun *run = log->run;
    Span rest = span_of(file->name), label = {0}, block = {0}, manager = {0};
    ParslLine own;

    span_split(&rest, '/', &label);
    span_split(&rest, '/', &block);
    span_split(&rest, '/', &manager);

    ParslWorker *worker = parsl_worker(run, key_of(log, block, manager));
    worker->slots = isnan(worker->slots) ? 1 : worker->slots + 1;
    sink_open(run->sink, file);
    for (Line line; sink_next_line(run->sink, &line);) {
        if (line.is_unterminated || !parsl_read_line(line.text, &own))
            continue;

        int64_t now_ns = own.ns ? own.ns : own.local_ns - run->offsets_ns[0];
        bool is_start = span_skip(&own.message, "Received executor task ");
        int32_t number = is_start || span_skip(&own.message, "Completed executor task ")
                             ? dict_find(&log->executor_ids, key_of(log, label, own.message))
                             : 0;

        worker->join_ns = worker->join_ns ? earlier(worker->join_ns, now_ns) : now_ns;
        if (number == 0)
            continue;

        TryId id = log->launched.items[number - 1];
        Try *try = &parsl_task(run, id.task)->tries.items[id.try].try;
        try->worker = worker->ident;
        try->at_ns[is_start ? STEP_START : STEP_END] = now_ns;
    }
}

void parsl_read_logs(ParslRun *run, const Source *source)
{
    Log log = {run};

    array_each(file, &source->files) {
        if (file->role == PARSL_LOG)
            read_main_log(&log, file);
        else if (file->role == PARSL_WORKER_LOG)
            read_worker_log(&log, file);
    }
    dict_free(&log.executor_ids);
    free(log.launched.items);
    buffer_free(&log.key);
}
