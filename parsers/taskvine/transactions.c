/*
 * The transactions log: "EPOCH_US MANAGER_PID" and then a record. Its legend is wrong in places,
 * so each reader below stands under what the records really look like.
 */
#include "parsers/taskvine/early_records.h"
#include "parsers/taskvine/model.h"

struct Transactions {
    VineRun *run;
    Stamp now;
    Dict worker_ids;
    ARRAY(int32_t) connection_of_id;
    ARRAY(int32_t) unowned; /* puts and gets that wait for the record that names their task */
    bool is_another_manager;
    EarlyRecords early;
};

/* A reader returns null, or what it expected to find. */
typedef const char *Expected;

static int32_t *connection_of(Transactions *log, Span id)
{
    bool added;
    int32_t index = dict_add(&log->worker_ids, id, &added);

    if (added)
        array_push(&log->connection_of_id, 0);
    return &log->connection_of_id.items[index - 1];
}

/* A worker whose CONNECTION was lost still counts, under its id. */
static int32_t worker_with_id(Transactions *log, Span id)
{
    int32_t *worker = connection_of(log, id);

    if (*worker == 0)
        *worker = vine_add_worker(log->run, id, id, log->now);
    return *worker;
}

static int32_t allocation_number(VineRun *run, const Resources *resources)
{
    return dict_add(&run->allocations, DICT_KEY(resources->allocation), NULL);
}

static bool read_exit_code(Span word, int32_t *exit_code)
{
    int64_t value;

    if (!span_to_int(word, &value) || value <= INT32_MIN || value > INT32_MAX)
        return false;
    *exit_code = (int32_t)value;
    return true;
}

static Attempt *enter(Transactions *log, int64_t id, TaskState state)
{
    VineRun *run = log->run;
    int32_t number = vine_change_state(run, vine_task_number(run, id), state);
    Attempt *attempt = vine_attempt(run, number);

    if (attempt->entered[state].ns == 0)
        attempt->entered[state] = log->now;
    spilling_push(&run->milestones, log->now.ns);
    return attempt;
}

/* The manager does one thing at a time, so a transfer is for the task that it names next. */
static void claim_transfers(Transactions *log, Attempt *attempt, MovementType type)
{
    VineRun *run = log->run;

    for (; log->unowned.count > 0; log->unowned.count--) {
        int32_t number = *array_last(&log->unowned);
        Movement *movement = vine_movement(run, number);

        if (movement->type != type || movement->worker != attempt->worker)
            return;
        movement->attempt = (int32_t)(attempt - run->attempts.items) + 1;
        movement->next_of_attempt = attempt->movement;
        attempt->movement = number;
    }
}

/* READY category FIRST_RESOURCES attempt {resources}; a category may hold spaces. */
static Expected read_ready(Transactions *log, int64_t id, Span rest)
{
    VineRun *run = log->run;
    Resources resources;
    int64_t attempt_number;

    if (!resources_read(span_last_word(&rest), &resources) ||
        !span_to_int(span_last_word(&rest), &attempt_number) ||
        !span_ends_with(span_last_word(&rest), "_RESOURCES"))
        return "TASK n READY category FIRST_RESOURCES attempt {resources}";

    Attempt *before = vine_current_attempt(run, id);
    if (before != NULL)
        claim_transfers(log, before, MOVEMENT_GET);

    Attempt *attempt = enter(log, id, STATE_READY);
    attempt->requested = allocation_number(run, &resources);
    vine_task(run, attempt->task)->category = vine_category(run, span_trim(rest));
    return NULL;
}

/* RUNNING worker FIRST_RESOURCES {resources} */
static Expected read_running(Transactions *log, int64_t id, Span rest)
{
    Span worker = span_next_word(&rest);
    Resources resources;

    if (!span_ends_with(span_next_word(&rest), "_RESOURCES") ||
        !resources_read(span_trim(rest), &resources))
        return "TASK n RUNNING worker FIRST_RESOURCES {resources}";

    Attempt *attempt = enter(log, id, STATE_RUNNING);
    attempt->worker = worker_with_id(log, worker);
    attempt->granted = allocation_number(log->run, &resources);
    attempt->commit_start_ns = resources.commit_start_ns;
    attempt->commit_end_ns = resources.commit_end_ns;
    claim_transfers(log, attempt, MOVEMENT_PUT);
    return NULL;
}

/* RETRIEVED result exit_code {limits exceeded} {resources} */
static Expected read_retrieved(Transactions *log, int64_t id, Span rest)
{
    VineRun *run = log->run;
    Span result = span_next_word(&rest), code = span_next_word(&rest);
    Span summary = span_last_word(&rest);
    Resources resources;
    int32_t exit_code;

    if (!read_exit_code(code, &exit_code) || !resources_read(summary, &resources))
        return "TASK n RETRIEVED result exit_code {limits} {resources}";

    Attempt *attempt = enter(log, id, STATE_RETRIEVED);
    attempt->result = sink_ident(run->sink, "reason", result);
    attempt->exit_code = exit_code;
    attempt->start_ns = resources.worker_start_ns;
    attempt->end_ns = resources.worker_end_ns;
    attempt->times_place = log->now.place;
    if (resources.is_measured) {
        array_push(&run->usages, arena_copy(&run->arena, summary));
        attempt->usage = (int32_t)run->usages.count;
    }
    claim_transfers(log, attempt, MOVEMENT_GET);
    return NULL;
}

/* DONE result exit_code */
static Expected read_done(Transactions *log, int64_t id, Span rest)
{
    Span result = span_next_word(&rest);
    int32_t exit_code;

    if (!read_exit_code(span_next_word(&rest), &exit_code))
        return "TASK n DONE result exit_code";

    Attempt *attempt = enter(log, id, STATE_DONE);
    attempt->result = sink_ident(log->run->sink, "reason", result);
    attempt->exit_code = exit_code;
    vine_emit_success(log->run, attempt);
    return NULL;
}

static Expected read_task(Transactions *log, Span rest)
{
    int64_t id;
    TaskState state;

    if (!span_to_int(span_next_word(&rest), &id))
        return "a task's number after TASK";

    Span word = span_next_word(&rest);
    if (span_equals(word, "INITIAL"))
        return NULL;
    if (!vine_state_named(word, &state))
        return "READY, RUNNING, WAITING_RETRIEVAL, RETRIEVED or DONE after the task's number";

    switch (state) {
    case STATE_READY:
        return read_ready(log, id, rest);
    case STATE_RUNNING:
        return read_running(log, id, rest);
    case STATE_RETRIEVED:
        return read_retrieved(log, id, rest);
    case STATE_DONE:
        return read_done(log, id, rest);
    default:
        enter(log, id, state);
        return NULL;
    }
}

/* LIBRARY n WAITING|SENT|STARTED|FAILURE worker, where n is the instance's task id. */
static Expected read_library(Transactions *log, Span rest)
{
    VineRun *run = log->run;
    int64_t id;

    if (!span_to_int(span_next_word(&rest), &id))
        return "LIBRARY n state worker";

    Span state = span_next_word(&rest);
    Attempt *attempt = vine_current_attempt(run, id);
    Event event = event_new("taskvine.library", KIND_NONE, log->now.ns, log->now.place);
    Task *task = vine_task(run, vine_task_number(run, id));

    task->role = ROLE_LIBRARY;
    event.task = task->ident;
    if (attempt != NULL && span_equals(state, "STARTED")) {
        event.kind = KIND_ATTEMPT_START;
        event.seq = 1;
    }
    sink_text(run->sink, span_of("state"), state);
    sink_emit(run->sink, &event);
    if (span_equals(state, "FAILURE"))
        task->is_broken_library = true;
    return NULL;
}

/* A cache name is TYPE-METHOD-HASH, as in temp-rnd-abc or file-meta-123. */
static bool is_cache_name(Span name)
{
    Span type;

    if (!span_split(&name, '-', &type))
        return false;
    return (span_equals(type, "file") || span_equals(type, "temp") || span_equals(type, "buffer") ||
            span_equals(type, "url") || span_equals(type, "task")) &&
           (span_starts_with(name, "rnd-") || span_starts_with(name, "meta-") ||
            span_starts_with(name, "md5-"));
}

/* file bytes duration_us start_us; a name in the sandbox may hold spaces. */
static bool read_movement(Transactions *log, MovementType type, Span worker, Span rest)
{
    VineRun *run = log->run;
    Movement movement = {.type = type, .at = log->now};

    if (!microseconds_read(span_last_word(&rest), &movement.start_ns) ||
        !microseconds_read(span_last_word(&rest), &movement.duration_ns) ||
        !span_to_int(span_last_word(&rest), &movement.bytes))
        return false;

    Span name = span_trim(rest);
    if (span_is_empty(name))
        return false;
    /* A worker may report on its cache before it has said who it is. */
    if (span_equals(worker, "(null)"))
        return true;
    if (type == MOVEMENT_ARRIVAL || is_cache_name(name))
        movement.file = vine_file_ident(run, name);
    else
        movement.sandbox_name = sink_ident(run->sink, "sandbox_name", name);
    run->has_sandbox_names |= movement.sandbox_name != 0;
    movement.worker = worker_with_id(log, worker);
    spilling_push(&run->movements, movement);
    if (type != MOVEMENT_ARRIVAL)
        array_push(&log->unowned, (int32_t)run->movements.count);
    return true;
}

static Expected read_disconnection(Transactions *log, Span id, Span reason)
{
    VineRun *run = log->run;
    int32_t number = *connection_of(log, id);

    if (span_is_empty(reason))
        return "WORKER id DISCONNECTION reason";
    /* Whatever connects and never says what it is, a port scan for one, leaves as "unknown". */
    if (number == 0 || vine_worker(run, number)->left.ns != 0)
        return NULL;
    vine_worker(run, number)->left = log->now;
    vine_worker(run, number)->leave_word = arena_copy(&run->arena, reason);
    spilling_push(&run->movements,
                  (Movement){.type = MOVEMENT_LEAVE, .at = log->now, .worker = number});
    return NULL;
}

static Expected read_worker(Transactions *log, Span rest)
{
    Span id = span_next_word(&rest), what = span_next_word(&rest);
    Resources resources;

    if (span_equals(what, "CACHE_UPDATE"))
        return read_movement(log, MOVEMENT_ARRIVAL, id, rest)
                   ? NULL
                   : "WORKER id CACHE_UPDATE file bytes duration_us start_us";
    if (span_equals(what, "TRANSFER")) {
        Span way = span_next_word(&rest);
        bool is_input = span_equals(way, "INPUT");

        return (is_input || span_equals(way, "OUTPUT")) &&
                       read_movement(log, is_input ? MOVEMENT_PUT : MOVEMENT_GET, id, rest)
                   ? NULL
                   : "WORKER id TRANSFER INPUT|OUTPUT file bytes duration_us start_us";
    }
    if (span_equals(what, "RESOURCES")) {
        if (!resources_read(span_trim(rest), &resources))
            return "WORKER id RESOURCES {resources}";

        int32_t worker = worker_with_id(log, id);
        vine_worker(log->run, worker)->size = resources.allocation;
        return NULL;
    }
    if (span_equals(what, "CONNECTION")) {
        Span address = span_next_word(&rest);
        if (span_is_empty(address))
            return "WORKER id CONNECTION address";

        int32_t worker = vine_add_worker(log->run, id, address, log->now);
        *connection_of(log, id) = worker;
        *connection_of(log, address) = worker; /* by which the logs of 2023 know it */
        return NULL;
    }
    if (span_equals(what, "DISCONNECTION"))
        return read_disconnection(log, id, span_next_word(&rest));
    return "CONNECTION, RESOURCES, TRANSFER, CACHE_UPDATE or DISCONNECTION after the worker's id";
}

/* MANAGER pid START 0, or MANAGER pid END us_since_start */
static Expected read_manager(Transactions *log, Span rest)
{
    VineRun *run = log->run;

    span_next_word(&rest);
    Span what = span_next_word(&rest);
    if (span_equals(what, "END")) {
        run->ended = log->now;
        spilling_push(&run->milestones, log->now.ns);
    } else if (!span_equals(what, "START")) {
        return "MANAGER pid START or MANAGER pid END";
    } else if (run->started.ns == 0) {
        run->started = log->now;
    } else {
        log->is_another_manager = true;
    }
    return NULL;
}

static Expected read_record(Transactions *log, Span rest)
{
    VineRun *run = log->run;
    int64_t pid;

    if (!stamp_take(&rest, &log->now.ns, &pid))
        return "a time in microseconds and the manager's pid";
    log->now.place = sink_place(run->sink);
    if (run->pid == 0)
        run->pid = pid;

    Span type = span_next_word(&rest);
    if (span_equals(type, "TASK"))
        return read_task(log, rest);
    if (span_equals(type, "WORKER"))
        return read_worker(log, rest);
    if (span_equals(type, "CATEGORY"))
        return NULL; /* restates the allocation policy, which RUNNING shows in effect */
    if (span_equals(type, "LIBRARY"))
        return read_library(log, rest);
    if (span_equals(type, "MANAGER"))
        return read_manager(log, rest);
    if (!span_equals(type, "APPLICATION"))
        return "MANAGER, WORKER, TASK, LIBRARY, CATEGORY or APPLICATION after the pid";

    Event event = event_new("taskvine.application", KIND_NONE, log->now.ns, log->now.place);
    sink_text(run->sink, span_of("message"), span_trim(rest));
    sink_emit(run->sink, &event);
    return NULL;
}

static Expected read_records(Transactions *log, Span lines)
{
    Expected expected = NULL;

    for (Span line; expected == NULL && span_next_line(&lines, &line);)
        expected = read_record(log, line);
    return expected;
}

/* An early transfer is to the worker of the task that the next record starts or retrieves. */
static void release_early_transfers(Transactions *log, Span record)
{
    int64_t id;

    if (!span_skip_past(&record, " TASK ") || !span_to_int(span_next_word(&record), &id))
        return;

    const Attempt *attempt = vine_current_attempt(log->run, id);
    Span worker = span_skip(&record, " RUNNING ") ? span_next_word(&record)
                  : attempt && attempt->worker ? span_of(vine_worker(log->run, attempt->worker)->id)
                                               : (Span){0};
    if (!span_is_empty(worker))
        read_records(log, early_records_release(&log->early, worker));
}

static Expected read_line(Transactions *log, Span text)
{
    Span lines;

    if (log->early.waiting.length > 0)
        release_early_transfers(log, text);

    Expected expected = read_record(log, text);
    if (expected != NULL && early_records_respell(&log->early, text, &lines) &&
        read_records(log, lines) == NULL)
        return NULL;
    return expected;
}

/* With no newline after it, only a record that shows its own end is known to be whole. */
static bool may_be_cut(Line line)
{
    if (!line.is_unterminated)
        return false;

    Span rest = line.text, last = span_last_word(&rest), before_last = span_last_word(&rest);
    if (span_contains(line.text, " RETRIEVED "))
        return !span_ends_with(last, "}") || !span_ends_with(before_last, "}");
    if (span_contains(line.text, " DONE ") || span_contains(line.text, " WAITING_RETRIEVAL worker"))
        return !span_ends_with(line.text, " ");
    return !span_ends_with(last, "}") && !span_equals(before_last, "END");
}

void vine_read_transactions(VineRun *run, const SourceFile *file)
{
    Line line;

    if (run->transactions == NULL)
        run->transactions = xcalloc(1, sizeof(Transactions));

    Transactions *log = run->transactions;
    log->run = run;
    sink_open(run->sink, file);
    while (sink_next_line(run->sink, &line)) {
        Span text = span_trim(line.text);
        Expected expected = NULL;

        if (span_is_empty(text) || span_starts_with(text, "#"))
            continue;
        if (may_be_cut(line))
            sink_reject(run->sink, "the log stops in the middle of this record");
        else if (!log->is_another_manager && (expected = read_line(log, text)) != NULL)
            sink_reject(run->sink, "expected %s", expected);
        else if (log->is_another_manager)
            sink_reject(run->sink,
                        "a second manager's record; give each manager a file of its own");
    }
    run->latest_ns = log->now.ns;
}

void vine_close_transactions(VineRun *run)
{
    Transactions *log = run->transactions;

    if (log == NULL)
        return;
    early_records_free(&log->early);
    dict_free(&log->worker_ids);
    free(log->connection_of_id.items);
    free(log->unowned.items);
    free(log);
    run->transactions = NULL;
}
