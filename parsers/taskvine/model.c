#include "parsers/taskvine/model.h"

#include <ctype.h>

#include "base/text.h"

int32_t vine_task_number(VineRun *run, int64_t id)
{
    bool added;
    int32_t number = dict_add(&run->task_ids, DICT_KEY(id), &added);

    if (added) {
        Task task = {.id = id,
                     .ident = sink_numbered(run->sink, "task", id),
                     .place = sink_place(run->sink)};
        array_push(&run->tasks, task);
    }
    return number;
}

static Cursor *cursor_of(const VineRun *run, Task *task)
{
    return run->is_reading_debug ? &task->in_debug : &task->in_transactions;
}

Attempt *vine_current_attempt(VineRun *run, int64_t id)
{
    int32_t task = dict_find(&run->task_ids, DICT_KEY(id));
    int32_t attempt = task ? cursor_of(run, vine_task(run, task))->attempt : 0;

    return attempt ? vine_attempt(run, attempt) : NULL;
}

bool vine_logs_agree_on(const VineRun *run, int64_t id)
{
    int32_t number = dict_find(&run->task_ids, DICT_KEY(id));
    const Task *task = number ? vine_task(run, number) : NULL;

    return task == NULL || (task->in_debug.attempt == task->in_transactions.attempt &&
                            task->in_debug.state == task->in_transactions.state);
}

bool vine_state_named(Span word, TaskState *state)
{
    static const char *const names[STATE_COUNT] = {"READY", "RUNNING", "WAITING_RETRIEVAL",
                                                   "RETRIEVED", "DONE"};

    for (*state = STATE_READY; *state < STATE_COUNT; (*state)++) {
        if (span_equals(word, names[*state]))
            return true;
    }
    return false;
}

static bool opens_attempt(const Cursor *cursor, TaskState state)
{
    if (cursor->attempt == 0)
        return true;
    /* READY does, and so does a RUNNING whose READY was lost. */
    return (state == STATE_READY || state == STATE_RUNNING) && cursor->state > STATE_READY;
}

int32_t vine_change_state(VineRun *run, int32_t number, TaskState state)
{
    Task *task = vine_task(run, number);
    Cursor *cursor = cursor_of(run, task);

    if (opens_attempt(cursor, state)) {
        int32_t before = cursor->attempt;
        int32_t next = before ? vine_attempt(run, before)->next : task->first_attempt;

        if (next == 0) {
            spilling_push(&run->attempts, (Attempt){.task = number, .exit_code = NO_EXIT_CODE});
            next = (int32_t)run->attempts.count;
            task->is_settled = false;
            *(before ? &vine_attempt(run, before)->next : &task->first_attempt) = next;
        }
        cursor->attempt = next;
    }
    cursor->state = (int8_t)state;
    return cursor->attempt;
}

/* A function call is granted no cores of its own, and its command is its function's name. */
static Ident category_of(VineRun *run, const Task *task, Span command)
{
    const Attempt *first = task->first_attempt ? vine_attempt(run, task->first_attempt) : NULL;
    Allocation granted = UNKNOWN_ALLOCATION;

    if (first != NULL && first->granted != 0)
        memcpy(&granted, dict_key(&run->allocations, first->granted).data, sizeof(granted));
    if (granted.cores == 0 && task->role == ROLE_USER && !span_is_empty(command) &&
        (task->category == 0 ||
         span_equals(sink_ident_value(run->sink, task->category), "default")))
        return sink_ident(run->sink, "category", command);
    return task->category;
}

void vine_define_task(VineRun *run, int32_t number, Span command)
{
    Task *task = vine_task(run, number);

    if (task->is_defined)
        return;
    task->is_defined = !sink_is_drafting(run->sink);

    Event event = event_new("taskvine.task", KIND_TASK_DEF, NONE, task->place);
    event.task = task->ident;
    event.data = category_of(run, task, command);
    event.seq = task->id;
    if (task->role != ROLE_USER)
        sink_text(run->sink, span_of("role"),
                  span_of(task->role == ROLE_RECOVERY ? "recovery" : "library"));
    /* A task's files are logged only when it is sent or done. */
    if (!task->has_files)
        sink_number(run->sink, span_of("parents_known"), 0);
    if (!span_is_empty(command))
        sink_text(run->sink, span_of("command"), command);
    sink_emit(run->sink, &event);
}

File *vine_file(VineRun *run, Ident ident)
{
    while (run->files.count < (size_t)ident)
        spilling_push(&run->files, (File){0});
    return spilling_at(&run->files, ident - 1);
}

Ident vine_file_ident(VineRun *run, Span name)
{
    Ident ident = sink_ident(run->sink, "file", name);
    File *file = vine_file(run, ident);

    if (!file->is_known)
        *file = (File){.is_known = true, .place = sink_place(run->sink)};
    return ident;
}

Ident vine_sandbox_name(VineRun *run, Span encoded)
{
    Buffer name = {0};

    text_add_percent_decoded(&name, encoded);
    Ident ident = sink_ident(run->sink, "sandbox_name", buffer_span(&name));
    buffer_free(&name);
    return ident;
}

bool vine_file_is(const VineRun *run, Ident file, const char *prefix)
{
    return span_starts_with(sink_ident_value(run->sink, file), prefix);
}

void vine_note_writer(VineRun *run, int32_t number, Ident ident)
{
    File *file = vine_file(run, ident);

    if (file->first_writer == 0)
        file->first_writer = number;
    if (file->first_writer == number || !vine_file_is(run, ident, "temp-"))
        return;

    /* Ids rise with submission, whichever of the two a log names first. */
    Task *rewriter = vine_task(run, number);
    if (rewriter->id < vine_task(run, file->first_writer)->id) {
        rewriter = vine_task(run, file->first_writer);
        file->first_writer = number;
    }
    rewriter->role = ROLE_RECOVERY;
}

Ident vine_file_type(VineRun *run, Ident file)
{
    Span name = sink_ident_value(run->sink, file), type;

    return span_split(&name, '-', &type) ? sink_ident(run->sink, "file_type", type) : 0;
}

void vine_link_file(VineRun *run, int32_t task, Ident file, Kind kind, Place place)
{
    Event event = event_new(kind == KIND_TASK_READS ? "taskvine.infile" : "taskvine.outfile", kind,
                            NONE, place);

    event.task = vine_task(run, task)->ident;
    event.data = file;
    if (kind == KIND_TASK_WRITES) {
        event.peer = vine_file_type(run, file);
        vine_note_writer(run, task, file);
        vine_file(run, file)->has_typed_writer = true;
    }
    sink_emit(run->sink, &event);
}

int32_t vine_add_worker(VineRun *run, Span id, Span address, Stamp joined)
{
    bool added;
    int32_t index = dict_add(&run->addresses, address, &added);
    Worker worker = {.id = arena_copy(&run->arena, id),
                     .address = dict_key(&run->addresses, index).data,
                     .joined = joined,
                     .least_offset_ns = INT64_MIN,
                     .most_offset_ns = INT64_MAX,
                     .size = UNKNOWN_ALLOCATION};

    array_push(&run->workers, worker);
    if (added)
        array_push(&run->first_at_address, 0);

    int32_t *link = &run->first_at_address.items[index - 1];
    while (*link != 0)
        link = &vine_worker(run, *link)->next_at_address;
    *link = (int32_t)run->workers.count;
    return *link;
}

int32_t vine_worker_at(const VineRun *run, Span address)
{
    int32_t index = dict_find(&run->addresses, address);
    return index ? run->first_at_address.items[index - 1] : 0;
}

Ident vine_worker_ident(VineRun *run, int32_t number)
{
    if (number == 0)
        return 0;

    Worker *worker = vine_worker(run, number);
    if (worker->ident != 0)
        return worker->ident;
    /* A debug that lags behind has its host yet to come. */
    if (worker->host == NULL && run->debug != NULL && sink_is_drafting(run->sink))
        return sink_ident(run->sink, "worker", span_of(worker->address));

    /* HOST:PORT, and then HOST:PORT#2 should a port come round again. */
    const char *port = strrchr(worker->address, ':');
    Buffer name = {0};
    bool is_free;
    if (worker->host != NULL && port != NULL)
        buffer_printf(&name, "%s%s", worker->host, port);
    else
        buffer_add(&name, worker->address);

    size_t length = name.length;
    dict_add(&run->worker_names, buffer_span(&name), &is_free);
    for (int repeat = 2; !is_free; repeat++) {
        name.length = length;
        buffer_printf(&name, "#%d", repeat);
        dict_add(&run->worker_names, buffer_span(&name), &is_free);
    }
    worker->ident = sink_ident(run->sink, "worker", buffer_span(&name));
    buffer_free(&name);
    return worker->ident;
}

const char *vine_leave_reason(const Worker *worker)
{
    Span word = span_of(worker->leave_word ? worker->leave_word : "");

    /* transactions can call it a FAILURE when a worker hangs up as it was told to. */
    if (worker->farewell == LEFT_IDLE || span_equals(word, "IDLE_OUT"))
        return "idle";
    if (worker->farewell == LEFT_RELEASED || span_equals(word, "EXPLICIT"))
        return "released";
    return "lost";
}

void vine_run_free(VineRun *run)
{
    arena_free(&run->arena);
    buffer_free(&run->performance_header);
    buffer_free(&run->performance_row);
    dict_free(&run->task_ids);
    dict_free(&run->allocations);
    dict_free(&run->addresses);
    dict_free(&run->worker_names);
    spilling_free(&run->milestones);
    free(run->tasks.items);
    spilling_free(&run->attempts);
    free(run->usages.items);
    free(run->workers.items);
    free(run->first_at_address.items);
    spilling_free(&run->files);
    spilling_free(&run->movements);
}

Ident vine_category(VineRun *run, Span name)
{
    static const char before_address[] = "_at_0x";
    Buffer stable = {0};
    Span printed = name, function;

    /* As in functools.partial(<function_main.<locals>.load_at_0x7f48>,_axis=0) */
    if (span_skip_past(&printed, "<function_") &&
        span_split_at(&printed, before_address, &function))
        return sink_ident(run->sink, "category", span_after_last(function, "<locals>."));
    for (Span rest = name; span_skip_past(&rest, before_address); name = rest) {
        buffer_add_bytes(&stable, name.data, name.length - rest.length - strlen(before_address));
        while (!span_is_empty(rest) && isxdigit((unsigned char)rest.data[0]))
            rest = span_from(rest, 1);
    }
    if (stable.length == 0)
        return sink_ident(run->sink, "category", name);
    buffer_add_span(&stable, name);

    Ident category = sink_ident(run->sink, "category", buffer_span(&stable));
    buffer_free(&stable);
    return category;
}
