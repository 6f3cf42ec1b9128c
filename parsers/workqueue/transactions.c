/* The transactions log: "EPOCH_US PID" and then a record, whose spacing is irregular. */
#include "base/clock.h"
#include "parsers/workqueue/workqueue.h"

typedef struct {
    QueueRun *run;
    int64_t now_ns;
    Buffer summary;
} Transactions;

/* A reader returns null, or what it expected to find. */
typedef const char *Expected;

QueueWorker *queue_worker(const QueueRun *run, Span key)
{
    int32_t number = dict_find(&run->worker_keys, key);

    return number ? &run->workers.items[run->worker_of_key.items[number] - 1] : NULL;
}

static void know_last_worker_as(QueueRun *run, Span key)
{
    int32_t number = dict_add(&run->worker_keys, key, NULL);

    array_reach(&run->worker_of_key, number, 0);
    run->worker_of_key.items[number] = (int32_t)run->workers.count;
}

static QueueWorker *add_worker(Transactions *log, Span id, Span address)
{
    QueueRun *run = log->run;

    array_push(&run->workers, (QueueWorker){.address = arena_span(&run->arena, address),
                                            .size = UNKNOWN_ALLOCATION,
                                            .join_ns = log->now_ns,
                                            .place = sink_place(run->sink)});
    know_last_worker_as(run, id);
    know_last_worker_as(run, address);
    return array_last(&run->workers);
}

/* The last summary of a record, which earlier versions write with spaces. */
static bool read_summary(Transactions *log, Span record, Resources *resources)
{
    log->summary.length = 0;
    for (size_t i = 0; i < record.length; i++) {
        if (record.data[i] == '{')
            log->summary.length = 0;
        if (!is_blank(record.data[i]))
            buffer_add_char(&log->summary, record.data[i]);
    }
    return resources_read(buffer_span(&log->summary), resources);
}

/* ID ADDRESS CONNECTION, ID ADDRESS DISCONNECTION REASON, or ID RESOURCES {resources} */
static Expected read_worker(Transactions *log, Span rest)
{
    Span id = span_next_word(&rest), address = span_next_word(&rest),
         what = span_next_word(&(Span){rest.data, rest.length});
    QueueWorker *worker = queue_worker(log->run, id);
    Resources resources;

    if (span_equals(address, "RESOURCES") && read_summary(log, rest, &resources)) {
        (worker ? worker : add_worker(log, id, id))->size = resources.allocation;
    } else if (span_equals(what, "CONNECTION")) {
        add_worker(log, id, address);
    } else if (!span_equals(what, "DISCONNECTION")) {
        return "WORKER id address CONNECTION or DISCONNECTION, or WORKER id RESOURCES {resources}";
    } else if (worker != NULL && worker->leave_ns == 0) {
        worker->leave_ns = log->now_ns;
        worker->leave_word = arena_span(&log->run->arena, span_last_word(&rest));
    }
    return NULL;
}

static QueueTask *task_with_id(QueueRun *run, int64_t id)
{
    bool added;
    int32_t number = dict_add(&run->task_ids, DICT_KEY(id), &added);

    if (added)
        array_push(&run->tasks, (QueueTask){id, sink_numbered(run->sink, "task", id)});
    return &run->tasks.items[number - 1];
}

static QueueTry *add_try(Transactions *log, QueueTask *task)
{
    QueueTry next = {NEW_TRY};

    next.try.task = task->ident;
    next.try.number = (int32_t)task->tries.count + 1;
    next.try.place = sink_place(log->run->sink);
    next.try.at_ns[STEP_READY] = log->now_ns;
    array_push(&task->tries, next);
    return array_last(&task->tries);
}

static QueueTry *current_try(Transactions *log, QueueTask *task)
{
    return task->tries.count > 0 ? array_last(&task->tries) : add_try(log, task);
}

static void abort_try(Transactions *log, Try *try, const char *outcome, const char *reason)
{
    try->outcome = outcome;
    try->reason = sink_ident(log->run->sink, "reason", span_of(reason));
    try->at_ns[STEP_ABORT] = try->at_ns[STEP_DONE] = log->now_ns;
}

/* CATEGORY FIRST_RESOURCES {resources}. A task that is queued again has lost its last try. */
static Expected read_waiting(Transactions *log, int64_t id, Span rest)
{
    Span category = span_until(rest, "{");
    Resources resources;

    if (!span_ends_with(span_last_word(&category), "_RESOURCES") ||
        !read_summary(log, rest, &resources))
        return "TASK n WAITING category FIRST_RESOURCES {resources}";

    QueueTask *task = task_with_id(log->run, id);
    if (task->tries.count > 0) {
        Try *before = &array_last(&task->tries)->try;

        if (before->outcome == NULL)
            abort_try(log, before, "lost", "WORKER_LOST");
        else if (before->at_ns[STEP_DONE] == 0)
            before->at_ns[STEP_DONE] = log->now_ns;
    }
    task->category = sink_ident(log->run->sink, "category", span_trim(category));
    add_try(log, task)->try.asked = resources.allocation;
    return NULL;
}

/* ADDRESS FIRST_RESOURCES {resources} */
static Expected read_running(Transactions *log, int64_t id, Span rest)
{
    Span address = span_next_word(&rest);
    Resources resources;

    if (!read_summary(log, rest, &resources))
        return "TASK n RUNNING address FIRST_RESOURCES {resources}";

    QueueWorker *worker = queue_worker(log->run, address);
    QueueTry *own = current_try(log, task_with_id(log->run, id));
    int64_t *at_ns = own->try.at_ns;

    worker = worker ? worker : add_worker(log, address, address);
    own->worker = (int32_t)(worker - log->run->workers.items) + 1;
    own->try.given = resources.allocation;
    at_ns[STEP_DISPATCH] = at_ns[STEP_DISPATCH] ? at_ns[STEP_DISPATCH] : log->now_ns;
    at_ns[STEP_SENT] = at_ns[STEP_START] = log->now_ns;
    return NULL;
}

/* The monitor's times are on the worker's clock, so they are moved into what the manager saw. */
static void place_execution(int64_t *at_ns, const Resources *resources)
{
    double seen_s = (double)(at_ns[STEP_END] - at_ns[STEP_START]) / SECOND;
    double late_s = resources->monitor_start_s - (double)at_ns[STEP_START] / SECOND;
    double wall_s = fmin(resources->allocation.wall_s, seen_s);

    if (at_ns[STEP_START] == 0 || at_ns[STEP_END] == 0 || seen_s < 0 || !resources->is_measured)
        return;
    at_ns[STEP_START] += llround(1e6 * fmax(0, fmin(late_s, seen_s - wall_s))) * MICROSECOND;
    at_ns[STEP_END] =
        earlier(at_ns[STEP_END], at_ns[STEP_START] + llround(1e6 * wall_s) * MICROSECOND);
}

/* RESULT EXIT_CODE {limits exceeded} {measured}, where DONE repeats what RETRIEVED has said. */
static Expected read_result(Transactions *log, int64_t id, Span rest, TryStep step)
{
    Span result = span_next_word(&rest);
    Resources resources = {0};
    double exit_code;

    if (span_is_empty(result) || (span_contains(rest, "{") && !read_summary(log, rest, &resources)))
        return "TASK n RETRIEVED or DONE, and then result exit_code {limits} {resources}";

    QueueTry *own = current_try(log, task_with_id(log->run, id));
    Try *try = &own->try;

    try->at_ns[step] = log->now_ns;
    if (try->outcome != NULL)
        return NULL;
    if (span_to_double(span_next_word(&rest), &exit_code) && fabs(exit_code) < INT32_MAX)
        try->exit_code = exit_code;
    if (!span_equals(result, "SUCCESS"))
        try->reason = sink_ident(log->run->sink, "reason", result);
    try->outcome = span_equals(result, "FORSAKEN")                ? "lost"
                   : try->reason != 0 || fabs(try->exit_code) > 0 ? "failed"
                                                                  : "succeeded";
    if (resources.is_measured)
        own->measured = arena_span(&log->run->arena, buffer_span(&log->summary));
    place_execution(try->at_ns, &resources);
    return NULL;
}

static Expected read_task(Transactions *log, Span rest)
{
    int64_t id;

    if (!span_to_int(span_next_word(&rest), &id))
        return "a task's number after TASK";

    Span state = span_next_word(&rest);
    if (span_equals(state, "WAITING"))
        return read_waiting(log, id, rest);
    if (span_equals(state, "RUNNING"))
        return read_running(log, id, rest);
    if (span_equals(state, "RETRIEVED") || span_equals(state, "DONE"))
        return read_result(log, id, rest, span_equals(state, "DONE") ? STEP_DONE : STEP_COLLECTED);
    if (!span_equals(state, "WAITING_RETRIEVAL") && !span_equals(state, "CANCELED"))
        return "WAITING, RUNNING, WAITING_RETRIEVAL, RETRIEVED, DONE or CANCELED after the task's "
               "number";

    Try *try = &current_try(log, task_with_id(log->run, id))->try;
    if (span_equals(state, "WAITING_RETRIEVAL"))
        try->at_ns[STEP_END] = try->at_ns[STEP_REPORTED] = log->now_ns;
    else if (try->at_ns[STEP_DONE] == 0)
        abort_try(log, try, "cancelled", "CANCELED");
    return NULL;
}

/* INPUT|OUTPUT TASK CACHE_FLAG MEBIBYTES SECONDS NAME, which is written when it has ended. */
static Expected read_transfer(Transactions *log, Span rest)
{
    QueueRun *run = log->run;
    Span way = span_next_word(&rest);
    int64_t id, flag, length_ns;
    double size;

    if ((!span_equals(way, "INPUT") && !span_equals(way, "OUTPUT")) ||
        !span_to_int(span_next_word(&rest), &id) || !span_to_int(span_next_word(&rest), &flag) ||
        !span_to_double(span_next_word(&rest), &size) || !(size >= 0 && size < 1e12) ||
        !span_to_scaled(span_next_word(&rest), 9, &length_ns) || length_ns < 0 ||
        span_is_empty(span_trim(rest)))
        return "TRANSFER INPUT|OUTPUT task flag size seconds name";

    QueueTask *task = task_with_id(run, id);
    Try *try = &current_try(log, task)->try;
    QueueTransfer transfer = {
        .task = (int32_t)(task - run->tasks.items) + 1,
        .try = try->number,
        .file = sink_ident(run->sink, "file", span_trim(rest)),
        .is_output = span_equals(way, "OUTPUT"),
        .start_ns = later(log->now_ns - length_ns, earlier(log->now_ns, try->at_ns[STEP_READY])),
        .end_ns = log->now_ns,
        .bytes = round(size * MEBIBYTE),
        .place = sink_place(run->sink)};

    if (!transfer.is_output && try->at_ns[STEP_DISPATCH] == 0)
        try->at_ns[STEP_DISPATCH] = transfer.start_ns;
    array_push(&run->transfers, transfer);
    return NULL;
}

static Expected read_record(Transactions *log, Span rest)
{
    int64_t pid;

    if (!stamp_take(&rest, &log->now_ns, &pid))
        return "a time in microseconds and the manager's pid";
    if (pid != log->run->stretch->pid)
        return "this manager's pid; give managers that run at the same time a file each";

    Span type = span_next_word(&rest);
    if (span_equals(type, "TASK"))
        return read_task(log, rest);
    if (span_equals(type, "TRANSFER"))
        return read_transfer(log, rest);
    if (span_equals(type, "WORKER"))
        return read_worker(log, rest);
    if (span_equals(type, "CATEGORY"))
        return NULL; /* restates the allocation policy, which RUNNING shows in effect */
    if (!span_equals(type, "MANAGER") && !span_equals(type, "MASTER"))
        return "MANAGER, WORKER, TASK, TRANSFER or CATEGORY after the pid";
    if (span_equals(span_trim(rest), "START"))
        log->run->start_ns = log->now_ns;
    else if (span_equals(span_trim(rest), "END"))
        log->run->end_ns = log->now_ns;
    else
        return "MANAGER START or MANAGER END";
    return NULL;
}

void queue_read_transactions(QueueRun *run, const SourceFile *file)
{
    Transactions log = {run};
    LineRange lines = run->stretch->lines;
    Expected expected;

    sink_open(run->sink, file);
    if (run->stretch->can_seek)
        sink_select(run->sink, lines);
    for (Line line; sink_next_line(run->sink, &line) && line.number <= run->stretch->last_line;) {
        Span text = span_trim(line.text);

        if (line.number < lines.first_line || span_is_empty(text) || span_starts_with(text, "#"))
            continue;
        if (line.is_unterminated && !span_ends_with(text, " END"))
            sink_reject(run->sink, "the log stops in the middle of this record");
        else if ((expected = read_record(&log, text)) != NULL)
            sink_reject(run->sink, "expected %s", expected);
    }
    buffer_free(&log.summary);
}
