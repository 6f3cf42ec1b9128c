#include "parsers/taskvine/copies.h"
#include "parsers/taskvine/model.h"

#define KNOWN_MAJOR 7
#define OLDEST_KNOWN_MINOR 10
#define NEWEST_KNOWN_MINOR 17

const char *const vine_log_names[VINE_LOG_COUNT] = {"transactions", "debug", "taskgraph"};

static void note_missing_logs(const Source *source, Sink *sink)
{
    bool has_transactions = source_file(source, VINE_TRANSACTIONS) != NULL;
    bool has_debug = source_file(source, VINE_DEBUG) != NULL;

    if (!has_transactions && !has_debug)
        sink_note(sink, "times",
                  "there is only a taskgraph, so nothing is known of times, workers or results");
    else if (!has_transactions)
        sink_note(sink, "coarse",
                  "there is no transactions log, so times are cut to 10 ms and results are the "
                  "workers' own");
    else if (!has_debug)
        sink_note(
            sink, "removals",
            "there is no debug log, so host names, file removals, transfer sources and failed "
            "transfers are unknown");
    if (!has_debug && source_file(source, VINE_TASKGRAPH) == NULL)
        sink_note(sink, "edges", "there is no taskgraph either, so dependencies are unknown");
}

static void check_version(VineRun *run)
{
    Span rest = span_of(run->version), major_word, minor_word;
    int64_t major, minor;

    sink_setting(run->sink, "version", rest);
    if (!span_split(&rest, '.', &major_word) || !span_split(&rest, '.', &minor_word) ||
        !span_to_int(major_word, &major) || !span_to_int(minor_word, &minor) ||
        major != KNOWN_MAJOR || minor < OLDEST_KNOWN_MINOR || minor > NEWEST_KNOWN_MINOR)
        sink_note(run->sink, "version",
                  "TaskVine %s wrote these logs, and runsilo knows %d.%d to %d.%d; "
                  "what has changed may be missed",
                  run->version, KNOWN_MAJOR, OLDEST_KNOWN_MINOR, KNOWN_MAJOR, NEWEST_KNOWN_MINOR);
}

static void emit_manager(VineRun *run, const char *name, Kind kind, Stamp at)
{
    Event event = event_new(name, kind, at.ns, at.place);

    if (at.ns == 0)
        return;
    sink_number(run->sink, span_of("pid"), (double)run->pid);
    if (kind == KIND_ENGINE_START && run->has_own_times) {
        sink_number(run->sink, span_of("program_s"), (double)run->program_ns / SECOND);
        sink_number(run->sink, span_of("engine_s"), (double)run->manager_ns / SECOND);
    }
    sink_emit(run->sink, &event);
}

static void add_text_if_known(Sink *sink, const char *key, const char *text)
{
    if (text != NULL)
        sink_text(sink, span_of(key), span_of(text));
}

static void emit_worker(VineRun *run, int32_t number)
{
    Sink *sink = run->sink;
    Ident ident = vine_worker_ident(run, number);
    const Worker *worker = vine_worker(run, number);
    const char *port = strrchr(worker->address, ':');
    Allocation size = worker->size;

    Event event = event_new("taskvine.worker", KIND_WORKER_DEF, NONE, worker->joined.place);
    event.worker = ident;
    if (worker->host != NULL)
        event.data = sink_ident(sink, "host", span_of(worker->host));
    else if (port != NULL)
        event.data =
            sink_ident(sink, "host", (Span){worker->address, (size_t)(port - worker->address)});
    event.value = size.cores;
    size.cores = NAN;
    allocation_add_attrs(sink, &size);
    add_text_if_known(sink, "id", worker->id);
    add_text_if_known(sink, "address", port ? worker->address : NULL);
    add_text_if_known(sink, "version", worker->version);
    sink_number(sink, span_of("clock_offset_s"), (double)worker->clock_offset_ns / SECOND);
    sink_emit(sink, &event);

    event = event_new("taskvine.worker.connection", KIND_WORKER_JOIN, worker->joined.ns,
                      worker->joined.place);
    event.worker = ident;
    sink_emit(sink, &event);
    if (worker->left.ns == 0)
        return;

    event = event_new("taskvine.worker.disconnection", KIND_WORKER_LEAVE,
                      later(worker->left.ns, worker->joined.ns), worker->left.place);
    event.worker = ident;
    event.data = sink_ident(sink, "reason", span_of(vine_leave_reason(worker)));
    if (worker->leave_word != NULL)
        event.peer = sink_ident(sink, "reason", span_of(worker->leave_word));
    sink_emit(sink, &event);
}

static void emit_file(VineRun *run, Ident ident)
{
    const File *file = vine_file(run, ident);
    Event event = event_new("taskvine.file", KIND_FILE_DEF, NONE, file->place);

    /* Of most files, the writer and the replica have told all. */
    if (file->has_typed_writer && file->source == NULL && file->bytes > 0 &&
        file->bytes == file->made_bytes)
        return;
    event.data = ident;
    event.peer = vine_file_type(run, ident);
    if (file->bytes > 0 || (file->copy_count > 0 && run->logs_output_sizes))
        event.value = (double)file->bytes;
    add_text_if_known(run->sink, "source", file->source);
    sink_emit(run->sink, &event);
}

static void *start(const ParseOptions *options, Sink *sink)
{
    VineRun *run = xcalloc(1, sizeof(*run));

    *run = (VineRun){.sink = sink, .options = options, .copies = copies_new()};
    return run;
}

static void read_logs(VineRun *run, const Source *source)
{
    const SourceFile *file;

    if ((file = source_file(source, VINE_TRANSACTIONS)) != NULL)
        vine_read_transactions(run, file);
    if ((file = source_file(source, VINE_DEBUG)) != NULL)
        vine_read_debug(run, file);
    if ((file = source_file(source, VINE_TASKGRAPH)) != NULL)
        vine_read_taskgraph(run, file);
    if ((file = source_file(source, VINE_PERFORMANCE)) != NULL)
        vine_read_performance(run, file);
    vine_settle_clocks(run);
}

static void emit_unsettled(VineRun *run)
{
    if (run->version != NULL)
        check_version(run);
    sink_setting(run->sink, "submitted_by", span_of("program"));
    emit_manager(run, "taskvine.manager.start", KIND_ENGINE_START, run->started);
    for (int32_t worker = 1; (size_t)worker <= run->workers.count; worker++)
        emit_worker(run, worker);
    for (Ident ident = 1; (size_t)ident <= run->files.count; ident++) {
        if (vine_file(run, ident)->is_known && !vine_file(run, ident)->is_settled)
            emit_file(run, ident);
    }
    vine_emit_attempts(run);
    emit_manager(run, "taskvine.manager.end", KIND_ENGINE_STOP, run->ended);
    if (run->ended.ns == 0)
        sink_setting(run->sink, "log_stops_short", span_of("yes"));
}

static void finish(void *state)
{
    VineRun *run = state;

    vine_close_transactions(run);
    vine_close_debug(run);
    copies_finish(run);
    emit_unsettled(run);
    vine_run_free(run);
    free(run);
}

static void parse(const Source *source, const ParseOptions *options, Sink *sink)
{
    VineRun *run = start(options, sink);

    note_missing_logs(source, sink);
    read_logs(run, source);
    finish(run);
}

/* ---- Resuming ---- */

/* Without transactions, the times of debug's first lines depend on its later ones. */
static bool has_exact_times(const Source *source)
{
    return source_file(source, VINE_TRANSACTIONS) != NULL;
}

/* A file's size is known once it has been somewhere, and taskgraph tells of it only later. */
static void settle_files(VineRun *run)
{
    for (Ident ident = 1; (size_t)ident <= run->files.count; ident++) {
        File *file = vine_file(run, ident);
        bool awaits_source = run->has_taskgraph && file->source == NULL;

        if (file->is_settled || file->copy_count == 0 || (file->copies != 0 && file->bytes == 0) ||
            (awaits_source && !vine_file_is(run, ident, "temp-")))
            continue;
        file->is_settled = file->copies == 0 || !vine_file_is(run, ident, "temp-");
        if (file->is_settled)
            emit_file(run, ident);
    }
}

static void read_on(void *state, const Source *source)
{
    VineRun *run = state;

    copies_resume(run);
    read_logs(run, source);
    /* What file such a name means is told by lines that were read long before. */
    if (run->has_sandbox_names)
        sink_start_over(run->sink);
    /* An output arrives just before its task reports, and its maker is known on retrieval. */
    if (run->debug == NULL)
        copies_replay_before(run, vine_unretrieved_since(run) - SECOND);
    vine_settle_tasks(run);
    settle_files(run);
    sink_draft(run->sink, true);
    note_missing_logs(source, run->sink);
    copies_draft(run);
    emit_unsettled(run);
}

const Parser taskvine_parser = {
    .name = "taskvine",
    .looks_for = "TaskVine logs: vine-logs/transactions, debug or taskgraph",
    .wants = vine_wants,
    .find = vine_find,
    .parse = parse,
    .resuming = &(Resuming){has_exact_times, start, read_on, finish},
    .known_by = "records of TIME PID MANAGER, TASK or WORKER; a debug log's line \"manager "
                "start\"; or the first line of a taskgraph",
    .explain = vine_explain,
};
