#include "parsers/workqueue/workqueue.h"

#include <inttypes.h>

#include "base/clock.h"

/* ---- The debug log, which has the hosts and the commands ---- */

/* The monitor's options come before the user's command. */
static Span users_command(Span command)
{
    Span own = command;

    return span_starts_with(command, "./cctools-monitor ") && span_skip_past(&own, " --sh ")
               ? span_unquoted(own)
               : command;
}

static void read_debug(QueueRun *run, const SourceFile *file)
{
    char *mark = xasprintf("[%" PRId64 "]wq: ", run->stretch->pid);
    int64_t id = 0;
    bool awaits_command = false;

    sink_open(run->sink, file);
    for (Line line; sink_next_line(run->sink, &line);) {
        Span rest = line.text, address;

        if (!span_skip_past(&rest, mark))
            continue;

        int32_t task = awaits_command ? dict_find(&run->task_ids, DICT_KEY(id)) : 0;
        if (task != 0)
            run->tasks.items[task - 1].command =
                arena_span(&run->arena, users_command(span_trim(rest)));
        awaits_command = false;
        if (!span_skip_past(&rest, " (") || !span_split(&rest, ')', &address) ||
            !span_skip(&rest, ": "))
            continue;

        QueueWorker *worker = queue_worker(run, address);
        Span verb = span_next_word(&rest), first = span_next_word(&rest);
        awaits_command = span_equals(verb, "cmd");
        if (span_equals(verb, "task")) {
            span_to_int(first, &id);
        } else if (span_equals(verb, "workqueue") && worker != NULL) {
            worker->host = arena_span(&run->arena, span_next_word(&rest));
            run->version = arena_span(&run->arena, span_last_word(&rest));
        }
    }
    free(mark);
}

/* ---- Emitting ---- */

/* HOST:PORT, and a number if that has connected before. */
static void name_worker(QueueRun *run, QueueWorker *worker, Dict *names)
{
    Span port = span_after_last(worker->address, ":");
    Buffer name = {0};
    bool is_new;

    if (span_is_empty(worker->host) && port.length < worker->address.length)
        worker->host = (Span){worker->address.data, worker->address.length - port.length - 1};
    buffer_printf(&name, "%.*s%s%.*s", SPAN_ARGS(worker->host), worker->host.length ? ":" : "",
                  SPAN_ARGS(port));
    dict_add(names, buffer_span(&name), &is_new);
    if (!is_new)
        buffer_printf(&name, " #%td", worker - run->workers.items + 1);
    worker->ident = sink_ident(run->sink, "worker", buffer_span(&name));
    buffer_free(&name);
}

static void emit_worker(Sink *sink, const QueueWorker *worker)
{
    Event event = event_new("workqueue.worker", KIND_WORKER_DEF, NONE, worker->place);
    Allocation size = worker->size;

    event.worker = worker->ident;
    event.data = span_is_empty(worker->host) ? 0 : sink_ident(sink, "host", worker->host);
    event.value = size.cores;
    size.cores = NAN;
    allocation_add_attrs(sink, &size);
    sink_emit(sink, &event);

    event =
        event_new("workqueue.worker.connection", KIND_WORKER_JOIN, worker->join_ns, worker->place);
    event.worker = worker->ident;
    sink_emit(sink, &event);
    if (worker->leave_ns == 0)
        return;

    const char *reason = span_equals(worker->leave_word, "EXPLICIT")   ? "released"
                         : span_equals(worker->leave_word, "IDLE_OUT") ? "idle"
                                                                       : "lost";
    event = event_new("workqueue.worker.disconnection", KIND_WORKER_LEAVE,
                      later(worker->join_ns, worker->leave_ns), worker->place);
    event.worker = worker->ident;
    event.data = sink_ident(sink, "reason", span_of(reason));
    event.peer = sink_ident(sink, "reason", worker->leave_word);
    sink_emit(sink, &event);
}

static void emit_task(QueueRun *run, QueueTask *task)
{
    Event event = event_new("workqueue.task", KIND_TASK_DEF, NONE, task->tries.items[0].try.place);

    event.task = task->ident;
    event.data = task->category;
    event.seq = task->id;
    /* Its files show only once it is sent. */
    if (task->tries.items[0].worker == 0)
        sink_number(run->sink, span_of("parents_known"), 0);
    sink_text_if_any(run->sink, "command", task->command);
    sink_emit(run->sink, &event);
    array_each(own, &task->tries) {
        if (own->worker != 0)
            own->try.worker = run->workers.items[own->worker - 1].ident;
        else
            own->try.at_ns[STEP_DISPATCH] = 0;
        /* A result that the program never asked for is final all the same. */
        if (own->try.outcome != NULL && own->try.at_ns[STEP_DONE] == 0 && run->end_ns != 0)
            own->try.at_ns[STEP_DONE] = own->try.at_ns[STEP_COLLECTED];
        try_emit(run->sink, "workqueue", &own->try);
        if (!span_is_empty(own->measured)) {
            measurements_add_attrs(run->sink, own->measured);
            try_emit_facts(run->sink, "workqueue.task.usage", KIND_ATTEMPT_USAGE, &own->try);
        }
    }
}

static void emit_transfer(const QueueRun *run, const QueueTransfer *transfer)
{
    const Try *try = &run->tasks.items[transfer->task - 1].tries.items[transfer->try - 1].try;
    Event event =
        event_new("workqueue.transfer", KIND_TRANSFER, transfer->start_ns, transfer->place);
    Ident manager = sink_ident(run->sink, "endpoint", span_of("manager"));

    /* An input of no size was in the worker's cache. */
    if (try->worker == 0 || (transfer->bytes == 0 && !transfer->is_output))
        return;
    event.dur_ns = transfer->end_ns - transfer->start_ns;
    event.worker = transfer->is_output ? manager : try->worker;
    event.peer = transfer->is_output ? try->worker : manager;
    event.data = transfer->file;
    event.value = transfer->bytes;
    event.task = try->task;
    event.ref = try->number;
    sink_emit(run->sink, &event);
}

typedef struct {
    int32_t writer;
    double bytes;
    bool is_read, is_ambiguous;
} FileUse;

/* Names are those in the tasks' sandboxes. One links tasks if one task wrote it before any read it.
 */
static void emit_files(const QueueRun *run)
{
    ARRAY(FileUse) files = {0}; /* by ident */
    Dict links = {0};

    array_each(transfer, &run->transfers) {
        array_reach(&files, transfer->file, (FileUse){0});

        FileUse *file = &files.items[transfer->file];
        file->is_ambiguous |= transfer->is_output &&
                              (file->is_read || (file->writer && file->writer != transfer->task));
        file->writer = transfer->is_output ? transfer->task : file->writer;
        file->is_read |= !transfer->is_output;
        file->bytes = fmax(file->bytes, transfer->bytes);
    }
    array_each(transfer, &run->transfers) {
        int32_t key[] = {transfer->task, transfer->file, transfer->is_output};
        Event event =
            event_new("workqueue.file", transfer->is_output ? KIND_TASK_WRITES : KIND_TASK_READS,
                      NONE, transfer->place);
        bool is_new;

        emit_transfer(run, transfer);
        dict_add(&links, DICT_KEY(key), &is_new);
        event.task = run->tasks.items[transfer->task - 1].ident;
        event.data = transfer->file;
        array_reach(&files, transfer->file, (FileUse){0});
        if (is_new && !files.items[transfer->file].is_ambiguous)
            sink_emit(run->sink, &event);
    }
    array_each(file, &files) {
        Event event = event_new("workqueue.file", KIND_FILE_DEF, NONE, (Place){0});

        event.data = (Ident)(file - files.items);
        event.value = file->bytes;
        if (file->bytes > 0)
            sink_emit(run->sink, &event);
    }
    dict_free(&links);
    free(files.items);
}

static void emit_run(QueueRun *run)
{
    Sink *sink = run->sink;
    Event start =
        event_new("workqueue.manager.start", KIND_ENGINE_START, run->start_ns, (Place){0});
    Event stop = event_new("workqueue.manager.end", KIND_ENGINE_STOP, run->end_ns, (Place){0});
    Dict names = {0};

    sink_setting(sink, "submitted_by", span_of("program"));
    if (!span_is_empty(run->version))
        sink_setting(sink, "version", run->version);
    if (run->start_ns != 0)
        sink_emit(sink, &start);
    array_each(worker, &run->workers) {
        name_worker(run, worker, &names);
        emit_worker(sink, worker);
    }
    array_each(task, &run->tasks)
        emit_task(run, task);
    emit_files(run);
    if (run->end_ns != 0)
        sink_emit(sink, &stop);
    else
        sink_setting(sink, "log_stops_short", span_of("yes"));
    dict_free(&names);
}

static void parse(const Source *source, const ParseOptions *options, Sink *sink)
{
    QueueRun run = {sink, source->details};

    (void)options;
    array_each(file, &source->files)
        (file->role == QUEUE_TRANSACTIONS ? queue_read_transactions : read_debug)(&run, file);
    emit_run(&run);
    array_each(task, &run.tasks)
        free(task->tries.items);
    free(run.tasks.items);
    free(run.workers.items);
    free(run.worker_of_key.items);
    free(run.transfers.items);
    dict_free(&run.task_ids);
    dict_free(&run.worker_keys);
    arena_free(&run.arena);
}

static bool explain(Span name, Span head, Buffer *why)
{
    if (queue_wants(name, head))
        buffer_add(
            why, "it is a debug log of Work Queue's; load the transactions log, which the program "
                 "turns on with specify_transactions_log()");
    return why->length > 0;
}

const Parser workqueue_parser = {
    .name = "workqueue",
    .looks_for = "Work Queue's transactions logs",
    .wants = queue_wants,
    .find = queue_find,
    .parse = parse,
    .known_by = "a first record of TIME PID MANAGER START",
    .explain = explain,
};
