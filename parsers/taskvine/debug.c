#include "parsers/taskvine/debug.h"

#include "base/message.h"
#include "parsers/taskvine/copies.h"

Stamp debug_now(Debug *log)
{
    Place place = sink_place(log->run->sink);
    return (Stamp){later(1, debug_clock_read(&log->clock, &log->line, place.line)), place};
}

bool debug_stamp(Debug *log, Stamp *stamp)
{
    if (stamp->ns == 0) {
        *stamp = debug_now(log);
        return true;
    }
    if (stamp->place.file != log->run->debug_log &&
        debug_clock_agrees(log->line.local_ns, stamp->ns)) {
        debug_clock_set(&log->clock, &log->line, stamp->ns);
        copies_replay(log->run, stamp->place.line);
    }
    return false;
}

bool debug_awaits_twin(Debug *log)
{
    log->is_ahead = sink_is_resumed(log->run->sink) &&
                    log->line.local_ns - log->clock.offset_ns > log->run->latest_ns - SECOND;
    return log->is_ahead;
}

int32_t debug_worker(const Debug *log, Span address)
{
    int32_t index = dict_find(&log->addresses, address);
    return index ? log->worker_at_address.items[index - 1] : 0;
}

/* Before 7.15.6 a transfer names a file as its task sees it, and the task's mounts say which. */
static void resolve_sandbox_names(Debug *log, const Attempt *attempt)
{
    array_each(mount, &log->dispatch.mounts) {
        MovementType type = mount->kind == KIND_TASK_READS ? MOVEMENT_PUT : MOVEMENT_GET;

        for (int32_t at = attempt->movement; at != 0;) {
            Movement *movement = vine_movement(log->run, at);

            if (movement->file == 0 && movement->type == type &&
                movement->sandbox_name == mount->sandbox_name) {
                movement->file = mount->file;
                movement->sandbox_name = 0;
                break;
            }
            at = movement->next_of_attempt;
        }
    }
}

static void record_dispatch(Debug *log, int32_t number)
{
    VineRun *run = log->run;
    Dispatch *dispatch = &log->dispatch;
    Attempt *attempt = vine_attempt(run, number);
    Task *task = vine_task(run, attempt->task);

    if (attempt->worker == 0)
        attempt->worker = dispatch->worker;
    if (attempt->granted == 0)
        attempt->granted = dict_add(&run->allocations, DICT_KEY(dispatch->granted), NULL);
    if (task->category == 0)
        task->category = dispatch->category;
    if (dispatch->provides_library)
        task->role = ROLE_LIBRARY;

    array_each(mount, &dispatch->mounts) {
        if (mount->is_of_mini_task)
            continue;
        if (!task->has_files)
            vine_link_file(run, attempt->task, mount->file, mount->kind, mount->place);
        if (mount->kind == KIND_TASK_WRITES)
            vine_file(run, mount->file)->maker = number;
    }
    task->has_files = true;
    vine_define_task(run, attempt->task, buffer_span(&dispatch->command));
}

/* The puts or gets that came before a change of state which only this log has. */
static void record_transfers(Debug *log, int32_t attempt)
{
    array_each(transfer, &log->transfers) {
        /* transactions leaves out a get that brings nothing. */
        if (transfer->type == MOVEMENT_GET && transfer->bytes == 0)
            continue;
        transfer->attempt = attempt;
        copies_move(log->run, transfer);
    }
}

/* Task 9 state change: READY (1) to RUNNING (2) */
static void read_state_change(Debug *log, int64_t id, Span rest)
{
    VineRun *run = log->run;
    TaskState state;

    span_last_word(&rest);
    Span to = span_last_word(&rest), from = span_next_word(&rest);
    if (!vine_state_named(to, &state)) {
        if (!span_equals(to, "INITIAL"))
            sink_reject(run->sink, "expected Task n state change: STATE (n) to STATE (n)");
        return;
    }
    if (sink_is_resumed(run->sink) && vine_logs_agree_on(run, id) && debug_awaits_twin(log))
        return;

    int32_t task = vine_task_number(run, id), number = vine_change_state(run, task, state);
    Attempt *attempt = vine_attempt(run, number);
    if (state == STATE_RUNNING) {
        if (span_equals(from, "INITIAL"))
            vine_task(run, task)->role = ROLE_LIBRARY;
        resolve_sandbox_names(log, attempt);
        if (log->dispatch.task_id == id)
            record_dispatch(log, number);
        log->dispatch.task_id = 0;
        log->dispatch.mounts.count = 0;
    }

    bool is_news = debug_stamp(log, &attempt->entered[state]);
    if (is_news && log->clock.next_milestone == run->milestones.count) {
        run->debug_outlasts = true;
        record_transfers(log, state == STATE_READY ? 0 : number);
    }
    log->transfers.count = 0;
}

/* The manager's own findings, which override the result that the worker reported. */
static void set_result(Debug *log, int64_t id, const char *result)
{
    Attempt *attempt = vine_current_attempt(log->run, id);

    if (attempt != NULL && attempt->entered[STATE_RETRIEVED].ns == 0)
        attempt->result = sink_ident(log->run->sink, "reason", span_of(result));
}

static void read_about_task(Debug *log, Span text)
{
    int64_t id;

    if (!span_to_int(span_next_word(&text), &id))
        return;
    if (span_skip(&text, " state change: ")) {
        read_state_change(log, id, text);
        log->next = NEXT_IS_STAMPED;
    } else if (span_starts_with(text, " exhausted disk sandbox on ")) {
        set_result(log, id, "SANDBOX_EXHAUSTION");
    }
}

/* worker node01 (127.0.0.1:40836) removed */
static void read_removal(Debug *log, Span text)
{
    Span address = span_last_word(&text);

    if (!span_skip(&address, "(") || !span_drop(&address, ")"))
        return;

    int32_t worker = debug_worker(log, address);
    if (worker == 0 || (vine_worker(log->run, worker)->left.ns == 0 && debug_awaits_twin(log)))
        return;
    if (debug_stamp(log, &vine_worker(log->run, worker)->left))
        copies_leave(log->run, worker, vine_worker(log->run, worker)->left);
    /* What is still sent to it is the manager clearing its books. */
    log->worker_at_address.items[dict_find(&log->addresses, address) - 1] = 0;
}

static void read_remark(Debug *log, Span text)
{
    VineRun *run = log->run;
    int64_t id;

    log->next = NEXT_MAY_CONTINUE;
    if (span_skip(&text, "Task ")) {
        read_about_task(log, text);
    } else if (span_skip(&text, "worker ")) {
        if (span_drop(&text, " removed"))
            read_removal(log, text);
    } else if (span_skip(&text, "Submitted recovery task ")) {
        if (span_to_int(span_next_word(&text), &id)) {
            int32_t task = vine_task_number(run, id);
            vine_task(run, task)->role = ROLE_RECOVERY;
        }
    } else if (span_skip(&text, "Failed to send task ")) {
        if (span_to_int(span_next_word(&text), &id))
            set_result(log, id, "INPUT_MISSING");
    } else if (span_equals(text, "manager end") &&
               (run->ended.ns != 0 || !debug_awaits_twin(log))) {
        debug_stamp(log, &run->ended);
        log->has_ended = true;
    }
}

/* node02 (127.0.0.1:37114) invalidated FILE with error: CAUSE */
static bool read_failure(Debug *log, Span text)
{
    span_next_word(&text);
    span_next_word(&text);

    bool is_explained = span_skip(&text, " invalidated ") &&
                        !span_is_empty(span_next_word(&text)) && span_skip(&text, " with error: ");
    copies_fail(log->run, log->subject, log->failed_file,
                is_explained ? text : span_of("the worker could not get the file"), debug_now(log));
    return is_explained;
}

static void read_resource(Debug *log, Span text)
{
    Span key = span_next_word(&text);
    Worker *worker = vine_worker(log->run, log->subject);

    allocation_set(&worker->size, key, span_next_word(&text));
    log->next = span_equals(key, "end") ? NEXT_IS_STAMPED : NEXT_IS_RESOURCE;
}

static void read_message(Debug *log, Span text)
{
    Next next = log->next;

    log->next = NEXT_IS_STAMPED;
    if (log->line.is_command) {
        log->dispatch.command.length = 0;
        buffer_add_span(&log->dispatch.command, text);
        log->next = NEXT_MAY_CONTINUE_COMMAND;
    } else if (next == NEXT_IS_FAILURE && read_failure(log, text)) {
        log->next = NEXT_MAY_CONTINUE;
    } else if (span_skip(&text, "tx to ")) {
        debug_read_sent(log, text);
    } else if (span_skip(&text, "rx from ")) {
        debug_read_received(log, text);
    } else if (next == NEXT_IS_RESOURCE) {
        read_resource(log, text);
    } else {
        read_remark(log, text);
    }
}

static void start_manager(Debug *log, int32_t number)
{
    VineRun *run = log->run;

    log->is_ours = number == log->clock.first_line;
    if (!log->is_ours) {
        log->other_managers++;
        return;
    }
    run->pid = log->line.pid;
    run->version = log->banner_version;
    debug_stamp(log, &run->started);
}

static void read_stamped(Debug *log, int32_t number)
{
    Span text = log->line.text;

    if (log->line.starts_manager)
        start_manager(log, number);
    else if (!log->line.is_command && span_skip(&text, "TaskVine version "))
        log->banner_version = arena_copy(&log->run->arena, span_next_word(&text));
    else if (log->is_ours)
        read_message(log, text);
    else
        log->next = NEXT_MAY_CONTINUE;
}

#define STOPS_MID_LINE "the log stops in the middle of this line"

static void read_line(Debug *log, Line line)
{
    bool continues = log->next == NEXT_MAY_CONTINUE || log->next == NEXT_MAY_CONTINUE_COMMAND;

    if (line.is_unterminated && !span_ends_with(line.text, ": manager end")) {
        /* A line that continues a message may be part of a task's environment, so it is not kept.
         */
        if (!span_is_empty(line.text) && continues)
            sink_reject_at(log->run->sink, sink_place(log->run->sink), STOPS_MID_LINE);
        else if (!span_is_empty(line.text))
            sink_reject(log->run->sink, STOPS_MID_LINE);
    } else if (debug_line_read(&log->line, line.text)) {
        read_stamped(log, line.number);
    } else if (log->next == NEXT_MAY_CONTINUE_COMMAND) {
        buffer_add_char(&log->dispatch.command, '\n');
        buffer_add_span(&log->dispatch.command, line.text);
    } else if (!continues && !span_is_empty(span_trim(line.text))) {
        sink_reject(log->run->sink, "expected DATE TIME PROGRAM[PID]SUBSYSTEM: MESSAGE");
    }
}

static void report_other_managers(const Debug *log)
{
    Sink *sink = log->run->sink;

    if (log->clock.first_line == 0)
        sink_note(sink, "removals",
                  "debug does not hold the start of this manager and is not used, so host names, "
                  "file removals, transfer sources and failed transfers are unknown");
    else if (log->other_managers > 0)
        sink_note(sink, "reused",
                  "the folder was reused: debug also holds %zu other manager%s, not loaded, "
                  "whose other logs were overwritten",
                  log->other_managers, plural(log->other_managers));
}

/* False if the line is left for the next reading. */
static bool read_line_in_step(Debug *log, Line line)
{
    DebugLine before = log->line;
    Next next = log->next;

    log->is_ahead = false;
    read_line(log, line);
    if (log->is_ahead) {
        log->line = before;
        log->next = next;
        sink_unread_line(log->run->sink);
    }
    return !log->is_ahead;
}

void vine_read_debug(VineRun *run, const SourceFile *file)
{
    if (run->debug == NULL) {
        run->debug = xcalloc(1, sizeof(Debug));
        *run->debug = (Debug){.run = run, .clock = debug_clock_start(run, file)};
    }
    sink_open(run->sink, file);
    run->debug_log = sink_place(run->sink).file;
    run->is_reading_debug = true;
    for (Line line; sink_next_line(run->sink, &line) && read_line_in_step(run->debug, line);)
        continue;
    run->is_reading_debug = false;
    if (run->version == NULL)
        run->version = run->debug->handshake_version;
    if (sink_is_resumed(run->sink) && run->debug->clock.first_line == 0)
        sink_start_over(run->sink);
}

void vine_close_debug(VineRun *run)
{
    Debug *log = run->debug;

    if (log == NULL)
        return;
    report_other_managers(log);
    if (log->clock.first_line != 0 && run->ended.ns != 0 && !log->has_ended)
        sink_note(run->sink, "short_debug",
                  "debug stops before transactions does, so later file removals, transfer sources "
                  "and failed transfers are unknown");
    debug_clock_free(&log->clock);
    dict_free(&log->addresses);
    dict_free(&log->transfer_addresses);
    buffer_free(&log->dispatch.command);
    free(log->worker_at_address.items);
    free(log->worker_serving.items);
    free(log->dispatch.mounts.items);
    free(log->transfers.items);
    free(log);
    run->debug = NULL;
}
