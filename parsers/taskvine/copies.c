#include "parsers/taskvine/copies.h"

/* How many records debug may have lost before an arrival is taken to have no twin. */
#define LOOK_AHEAD 256

/* A file on one worker or on its way there. It is in two lists, the file's and the worker's. */
typedef struct {
    Ident file;
    int32_t worker;
    int32_t next_of_file;
    int32_t next_of_worker, previous_of_worker;

    int32_t number; /* among the file's copies; 0 until it has arrived */
    Stamp arrived;
    int64_t bytes;
    int32_t maker;
    bool was_put;

    Stamp requested; /* set while it is awaited */
    Ident source;
    int64_t expected_bytes;
    Stamp withdrawn; /* an unlink that came while it was awaited */
} Copy;

struct Copies {
    ARRAY(Copy) all;
    int32_t unused; /* a list, through next_of_file */
    size_t replayed;
    Dict starts; /* (worker, start on its clock) of the attempts, made when first needed */
    ARRAY(int32_t) attempt_of_start;
    size_t indexed;
};

Copies *copies_new(void)
{
    return xcalloc(1, sizeof(Copies));
}

static Copy *copy_at(const VineRun *run, int32_t number)
{
    return &run->copies->all.items[number - 1];
}

static Copy *find_copy(VineRun *run, int32_t worker, Ident file)
{
    for (int32_t at = vine_file(run, file)->copies; at != 0; at = copy_at(run, at)->next_of_file) {
        if (copy_at(run, at)->worker == worker)
            return copy_at(run, at);
    }
    return NULL;
}

static Copy *find_or_add_copy(VineRun *run, int32_t worker, Ident file)
{
    Copies *copies = run->copies;
    Copy *copy = find_copy(run, worker, file);

    if (copy != NULL)
        return copy;
    if (copies->unused == 0) {
        array_push(&copies->all, (Copy){0});
        copies->unused = (int32_t)copies->all.count;
    }

    int32_t number = copies->unused;
    int32_t *of_file = &vine_file(run, file)->copies,
            *of_worker = &vine_worker(run, worker)->copies;
    copy = copy_at(run, number);
    copies->unused = copy->next_of_file;
    *copy = (Copy){file, worker, .next_of_file = *of_file, .next_of_worker = *of_worker};
    if (*of_worker != 0)
        copy_at(run, *of_worker)->previous_of_worker = number;
    *of_file = *of_worker = number;
    return copy;
}

static void forget_copy(VineRun *run, Copy *copy)
{
    int32_t number = (int32_t)(copy - run->copies->all.items) + 1;
    int32_t *link = &vine_file(run, copy->file)->copies;

    while (*link != number)
        link = &copy_at(run, *link)->next_of_file;
    *link = copy->next_of_file;

    if (copy->previous_of_worker != 0)
        copy_at(run, copy->previous_of_worker)->next_of_worker = copy->next_of_worker;
    else
        vine_worker(run, copy->worker)->copies = copy->next_of_worker;
    if (copy->next_of_worker != 0)
        copy_at(run, copy->next_of_worker)->previous_of_worker = copy->previous_of_worker;

    *copy = (Copy){.next_of_file = run->copies->unused};
    run->copies->unused = number;
}

static Event copy_event(VineRun *run, const Copy *copy, const char *name, Kind kind, Stamp at)
{
    Event event = event_new(name, kind, at.ns, at.place);

    event.worker = vine_worker_ident(run, copy->worker);
    event.data = copy->file;
    return event;
}

static void set_attempt(const VineRun *run, Event *event, int32_t number)
{
    if (number == 0)
        return;

    const Task *task = vine_task(run, vine_attempt(run, number)->task);
    event->task = task->ident;
    event->ref = 1;
    for (int32_t at = task->first_attempt; at != number; at = vine_attempt(run, at)->next)
        event->ref++;
}

/* Some versions log 0 for a size that they do not know. */
static double known_bytes(int64_t bytes)
{
    return bytes > 0 ? (double)bytes : NAN;
}

static void note_size(VineRun *run, Ident file, int64_t bytes)
{
    if (bytes > 0)
        vine_file(run, file)->bytes = bytes;
}

static void begin_stay(VineRun *run, Copy *copy, const Movement *movement, int32_t maker)
{
    copy->number = ++vine_file(run, copy->file)->copy_count;
    copy->arrived = movement->at;
    copy->bytes = movement->bytes;
    copy->maker = maker;
    copy->was_put = movement->type == MOVEMENT_PUT;
}

/* Emits the replica, if the copy has arrived. `end_ns` is NONE if the log ends first. */
static void end_stay(VineRun *run, Copy *copy, int64_t end_ns)
{
    if (copy->number == 0)
        return;

    Event event = copy_event(run, copy, copy->was_put ? "taskvine.put" : "taskvine.cache_update",
                             KIND_REPLICA, copy->arrived);
    event.dur_ns = end_ns == NONE ? NONE : later(0, end_ns - copy->arrived.ns);
    event.seq = copy->number;
    event.value = known_bytes(copy->bytes);
    set_attempt(run, &event, copy->maker);
    if (event.task != 0 && copy->bytes > vine_file(run, copy->file)->made_bytes)
        vine_file(run, copy->file)->made_bytes = copy->bytes;
    sink_emit(run->sink, &event);
    copy->number = 0;
}

/* Emits the fetch that a copy is awaited from. `end_ns` is NONE if the log ends first. */
static void end_fetch(VineRun *run, Copy *copy, int64_t end_ns, double bytes, Span failure)
{
    if (copy->requested.ns == 0)
        return;
    if (end_ns != NONE)
        copy->requested.ns = earlier(copy->requested.ns, end_ns);

    Event event = copy_event(run, copy, "taskvine.fetch", KIND_TRANSFER, copy->requested);
    event.peer = copy->source;
    event.value = bytes;
    event.dur_ns = end_ns == NONE ? NONE : end_ns - copy->requested.ns;
    if (!span_is_empty(failure))
        sink_text(run->sink, span_of("error"), failure);
    sink_emit(run->sink, &event);
    copy->requested = copy->withdrawn = (Stamp){0};
}

static void abandon_fetch(VineRun *run, Copy *copy, int64_t end_ns, Span cause)
{
    if (copy->withdrawn.ns != 0) {
        end_ns = copy->withdrawn.ns;
        cause = span_of("the file was removed before it arrived");
    }
    end_fetch(run, copy, end_ns, known_bytes(copy->expected_bytes), cause);
}

void copies_request(VineRun *run, int32_t worker, Ident file, Ident source, int64_t bytes, Stamp at)
{
    Copy *copy = find_or_add_copy(run, worker, file);

    abandon_fetch(run, copy, at.ns, span_of("the file was requested again before it arrived"));
    copy->requested = at;
    copy->source = source;
    copy->expected_bytes = bytes;
}

static void arrive_fetched(VineRun *run, Copy *copy, const Movement *arrival)
{
    Stamp withdrawn = copy->withdrawn;

    if (copy->requested.ns == 0) {
        /* A duration is the same on any clock. */
        copy->requested =
            (Stamp){later(1, arrival->at.ns - arrival->duration_ns), arrival->at.place};
        copy->source = vine_file_is(run, copy->file, "url-")
                           ? sink_ident(run->sink, "endpoint", span_of("url"))
                           : 0;
    }
    end_fetch(run, copy, arrival->at.ns, (double)arrival->bytes, (Span){0});
    end_stay(run, copy, arrival->at.ns);
    begin_stay(run, copy, arrival, 0);
    if (withdrawn.ns != 0)
        copies_unlink(run, copy->worker, copy->file, withdrawn);
}

static void arrive_made(VineRun *run, Copy *copy, const Movement *arrival, int32_t maker)
{
    if (maker != 0 && arrival->bytes > 0)
        run->logs_output_sizes = true;
    /* From 7.17 a worker also confirms what the manager has put. */
    if (copy->number == 0)
        begin_stay(run, copy, arrival, maker);
}

void copies_arrive(VineRun *run, const Movement *arrival, bool was_fetched)
{
    Copy *copy = find_or_add_copy(run, arrival->worker, arrival->file);
    int32_t maker = vine_file(run, arrival->file)->maker;

    note_size(run, arrival->file, arrival->bytes);
    if (maker != 0 && vine_attempt(run, maker)->worker != arrival->worker)
        maker = 0;
    /* A worker that is asked twice for one file names the transfer in one report only. */
    if (was_fetched || (copy->requested.ns != 0 && maker == 0))
        arrive_fetched(run, copy, arrival);
    else
        arrive_made(run, copy, arrival, maker);
}

void copies_move(VineRun *run, const Movement *movement)
{
    bool is_put = movement->type == MOVEMENT_PUT;
    Ident manager = sink_ident(run->sink, "endpoint", span_of("manager"));
    Ident worker = vine_worker_ident(run, movement->worker);
    Ident file = movement->candidates > 1 ? 0 : movement->file;
    Event event = event_new(is_put ? "taskvine.transfer.input" : "taskvine.transfer.output",
                            KIND_TRANSFER, movement->start_ns, movement->at.place);

    event.dur_ns = movement->duration_ns;
    event.worker = is_put ? worker : manager;
    event.peer = is_put ? manager : worker;
    event.data = file;
    event.value = (double)movement->bytes;
    set_attempt(run, &event, movement->attempt);
    if (movement->sandbox_name != 0)
        sink_text(run->sink, span_of("sandbox_name"),
                  sink_ident_value(run->sink, movement->sandbox_name));
    sink_emit(run->sink, &event);

    if (file != 0)
        note_size(run, file, movement->bytes);
    if (file != 0 && is_put) {
        Copy *copy = find_or_add_copy(run, movement->worker, file);
        end_stay(run, copy, movement->at.ns);
        begin_stay(run, copy, movement, 0);
    }
}

void copies_fail(VineRun *run, int32_t worker, Ident file, Span cause, Stamp at)
{
    Copy *copy = find_copy(run, worker, file);

    if (copy == NULL)
        return;
    abandon_fetch(run, copy, at.ns, cause);
    end_stay(run, copy, at.ns);
    forget_copy(run, copy);
}

void copies_unlink(VineRun *run, int32_t worker, Ident file, Stamp at)
{
    Copy *copy = find_copy(run, worker, file);

    if (copy == NULL)
        return;
    end_stay(run, copy, at.ns);
    /* The worker's report that the file came may already be on its way. */
    if (copy->requested.ns == 0)
        forget_copy(run, copy);
    else if (copy->withdrawn.ns == 0)
        copy->withdrawn = at;
}

void copies_leave(VineRun *run, int32_t worker, Stamp at)
{
    while (vine_worker(run, worker)->copies != 0) {
        Copy *copy = copy_at(run, vine_worker(run, worker)->copies);

        abandon_fetch(run, copy, at.ns, span_of("the worker left before the file arrived"));
        end_stay(run, copy, at.ns);
        forget_copy(run, copy);
    }
}

/* An output's arrival carries the start of the attempt that wrote it. */
static int32_t attempt_started(VineRun *run, int32_t worker, int64_t start_ns)
{
    Copies *copies = run->copies;
    int64_t key[2] = {worker, start_ns};

    for (size_t i = copies->indexed; i < run->attempts.count; i++) {
        const Attempt *attempt = spilling_at(&run->attempts, i);
        int64_t start[2] = {attempt->worker, attempt->start_ns};
        bool added;

        dict_add(&copies->starts, DICT_KEY(start), &added);
        if (added)
            array_push(&copies->attempt_of_start, (int32_t)i + 1);
    }
    copies->indexed = run->attempts.count;

    int32_t index = start_ns ? dict_find(&copies->starts, DICT_KEY(key)) : 0;
    return index ? copies->attempt_of_start.items[index - 1] : 0;
}

/* Whether a file that no known attempt wrote came from elsewhere. */
static bool looks_fetched(VineRun *run, const Copy *copy, const Movement *arrival)
{
    int64_t start_ns = arrival->start_ns - vine_worker(run, copy->worker)->clock_offset_ns;

    if (copy->was_put && start_ns < copy->arrived.ns + SECOND)
        return false;
    return vine_file(run, copy->file)->copy_count > 0 || vine_file_is(run, copy->file, "url-");
}

/* An arrival that debug does not explain. */
static void replay_arrival(VineRun *run, const Movement *arrival)
{
    int32_t maker = attempt_started(run, arrival->worker, arrival->start_ns);
    Copy *copy = find_or_add_copy(run, arrival->worker, arrival->file);

    note_size(run, arrival->file, arrival->bytes);
    if (maker == 0 && looks_fetched(run, copy, arrival)) {
        arrive_fetched(run, copy, arrival);
        return;
    }
    arrive_made(run, copy, arrival, maker);
    if (maker != 0 && !vine_task(run, vine_attempt(run, maker)->task)->has_files)
        vine_link_file(run, vine_attempt(run, maker)->task, arrival->file, KIND_TASK_WRITES,
                       arrival->at.place);
}

static void replay_next(VineRun *run)
{
    const Movement *movement = spilling_at(&run->movements, run->copies->replayed++);

    if (movement->type == MOVEMENT_ARRIVAL)
        replay_arrival(run, movement);
    else if (movement->type == MOVEMENT_LEAVE)
        copies_leave(run, movement->worker, movement->at);
    /* If transactions stops between a transfer and its task's record, debug has told it whole. */
    else if (movement->attempt != 0 || !run->debug_outlasts)
        copies_move(run, movement);
}

void copies_replay(VineRun *run, int32_t line)
{
    while (run->copies->replayed < run->movements.count &&
           run->movements.items[run->copies->replayed].at.place.line <= line)
        replay_next(run);
}

const Movement *copies_take_arrival(VineRun *run, int32_t worker, Ident file, int64_t start_ns)
{
    size_t seen = 0;

    for (size_t i = run->copies->replayed; i < run->movements.count && seen < LOOK_AHEAD; i++) {
        const Movement *movement = spilling_at(&run->movements, i);

        if (movement->type != MOVEMENT_ARRIVAL)
            continue;
        seen++;
        if (movement->worker == worker && movement->file == file &&
            movement->start_ns == start_ns) {
            copies_replay(run, movement->at.place.line - 1);
            run->copies->replayed++;
            return movement;
        }
    }
    return NULL;
}

/* An attempt that was open when it was indexed had no start yet. */
void copies_resume(VineRun *run)
{
    run->copies->indexed =
        (size_t)earlier((int64_t)run->copies->indexed, (int64_t)run->settled_attempts);
}

/* Whether no record that is yet to come can say which attempt a movement was for. */
static bool is_explained(VineRun *run, const Movement *movement)
{
    if (movement->type != MOVEMENT_ARRIVAL)
        return movement->type == MOVEMENT_LEAVE || movement->attempt != 0;
    return vine_file(run, movement->file)->copies != 0 ||
           attempt_started(run, movement->worker, movement->start_ns) != 0;
}

void copies_replay_before(VineRun *run, int64_t ns)
{
    while (run->copies->replayed < run->movements.count &&
           (run->movements.items[run->copies->replayed].at.ns < ns ||
            is_explained(run, &run->movements.items[run->copies->replayed])))
        replay_next(run);
}

void copies_draft(VineRun *run)
{
    array_each(kept, &run->copies->all) {
        Copy copy = *kept;

        abandon_fetch(run, &copy, NONE, (Span){0});
        end_stay(run, &copy, NONE);
    }
}

void copies_finish(VineRun *run)
{
    Copies *copies = run->copies;

    copies_replay(run, INT32_MAX);
    copies_draft(run);
    free(copies->all.items);
    free(copies->attempt_of_start.items);
    dict_free(&copies->starts);
    free(copies);
    run->copies = NULL;
}
