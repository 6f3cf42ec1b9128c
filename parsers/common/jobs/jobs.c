/* Finds the attempt that each state change belongs to, and keeps track of it. */
#include "parsers/common/jobs/jobs.h"

#include "base/clock.h"
#include "parsers/api/secrets.h"

#define NO_STAGE ((Stage){NONE, NONE, NONE, NONE})

Node *jobs_find_node(const Jobs *jobs, Span name)
{
    int32_t number = dict_find(&jobs->names, name);
    return number ? &jobs->nodes.items[number - 1] : NULL;
}

Node *jobs_node(Jobs *jobs, Span name, Place place)
{
    bool added;
    int32_t number = dict_add(&jobs->names, name, &added);

    if (added)
        array_push(&jobs->nodes,
                   (Node){sink_ident(jobs->sink, "task", name), place, .subtasks = NONE});
    return &jobs->nodes.items[number - 1];
}

static int32_t number_of_node(const Jobs *jobs, const Node *node)
{
    return (int32_t)(node - jobs->nodes.items) + 1;
}

static int32_t number_of_attempt(const Jobs *jobs, const JobAttempt *attempt)
{
    return (int32_t)(attempt - jobs->attempts.items) + 1;
}

void node_set_type(Node *node, int64_t job_class)
{
    static const char *const types[] = {
        "unassigned",   "compute",       "stage-in-tx", "stage-out-tx",
        "registration", "inter-site-tx", "create-dir",  "stage-worker-tx",
        "cleanup",      "chmod",         "dax",         "dag"};

    if (job_class > 0 && job_class < (int64_t)LENGTH(types))
        node->type = span_of(types[job_class]);
}

void jobs_edge(Jobs *jobs, Span parent, Span child, Event *event)
{
    NodePair pair = {number_of_node(jobs, jobs_node(jobs, parent, event->place))};

    pair.child = number_of_node(jobs, jobs_node(jobs, child, event->place));
    array_push(&jobs->edges, pair);
    jobs->has_graph = true;
    event->kind = KIND_TASK_EDGE;
    event->peer = jobs->nodes.items[pair.parent - 1].ident;
    event->task = jobs->nodes.items[pair.child - 1].ident;
}

static JobAttempt *add_attempt(Jobs *jobs, Node *node, int64_t time_ns, Place place)
{
    JobAttempt *previous = jobs_attempt(jobs, node->last_attempt);
    JobAttempt attempt = {.node = number_of_node(jobs, node),
                          .previous = node->last_attempt,
                          .try_number = previous ? previous->try_number + 1 : 1,
                          .seq = NONE,
                          .cluster = NONE,
                          .output_number = NONE,
                          .last_ns = time_ns,
                          .submit_ns = NONE,
                          .dispatch_ns = NONE,
                          .pre = NO_STAGE,
                          .job = NO_STAGE,
                          .post = NO_STAGE,
                          .place = place,
                          .asked = NO_AMOUNTS,
                          .given = NO_AMOUNTS,
                          .used = NO_AMOUNTS};

    node->last_attempt = (int32_t)jobs->attempts.count + 1;
    if (previous != NULL)
        previous->next = node->last_attempt;
    array_push(&jobs->attempts, attempt);
    return array_last(&jobs->attempts);
}

static bool is_over(const JobAttempt *attempt)
{
    return attempt->pre.has_failed || attempt->is_skipped || attempt->job.result_ns != NONE ||
           attempt->post.end_ns != NONE || attempt_has_ended(attempt);
}

/* By the attempt's number if the log has them, else by the job's id, else the node's latest. */
static JobAttempt *find_attempt(const Jobs *jobs, const Node *node, const JobChange *change)
{
    JobAttempt *latest = jobs_attempt(jobs, node->last_attempt);

    if (latest == NULL || (change->seq == NONE && change->cluster == NONE))
        return latest;
    for (JobAttempt *at = latest; at != NULL; at = jobs_attempt(jobs, at->previous)) {
        if (change->seq != NONE ? at->seq == change->seq : at->cluster == change->cluster)
            return at;
    }

    /* A PRE script runs before there is an id. */
    bool is_unnumbered =
        change->seq != NONE ? latest->seq == NONE && !is_over(latest) : latest->cluster == NONE;
    return is_unnumbered ? latest : NULL;
}

JobAttempt *jobs_find_attempt(const Jobs *jobs, const JobChange *change)
{
    const Node *node = jobs_find_node(jobs, change->node);
    JobAttempt *attempt = node ? find_attempt(jobs, node, change) : NULL;

    return attempt && (change->seq != NONE || attempt->cluster == change->cluster) ? attempt : NULL;
}

/* Numbers and ids come round again when a DAG is started afresh, and old logs have no numbers. */
static bool starts_another(const JobAttempt *attempt, const JobChange *change)
{
    if (change->state == PRE_STARTED)
        return is_over(attempt) || attempt->pre.end_ns != NONE ||
               (attempt->submit_ns != NONE && attempt->submit_ns < change->time_ns);
    if (change->state != JOB_SUBMITTED && change->state != JOB_SUBMIT_FAILED &&
        change->state != CLUSTER_SUBMITTED)
        return false;
    if (attempt->pre.has_failed || attempt->is_skipped)
        return true;
    if (attempt->submit_ns == NONE)
        return false;
    return (change->cluster != NONE && change->cluster != attempt->cluster) ||
           (is_over(attempt) && (change->proc <= 0) && change->time_ns > attempt->submit_ns &&
            change->time_ns >= attempt->last_ns);
}

static Process *process_numbered(const Jobs *jobs, int32_t number)
{
    return &jobs->processes.items[number - 1];
}

static Process *process_of(Jobs *jobs, JobAttempt *attempt, int64_t proc)
{
    int32_t last = attempt->last_process, next = (int32_t)jobs->processes.count + 1;
    bool added = true;

    if (last != 0 && (proc == NONE || process_numbered(jobs, last)->proc == proc))
        return process_numbered(jobs, last);
    if (attempt->processes == 1) {
        int64_t first[] = {number_of_attempt(jobs, attempt), process_numbered(jobs, last)->proc};

        dict_add(&jobs->later_processes, DICT_KEY(first), NULL);
        array_push(&jobs->later_process_numbers, last);
    }
    if (attempt->processes > 0) {
        int64_t key[] = {number_of_attempt(jobs, attempt), proc};
        int32_t entry = dict_add(&jobs->later_processes, DICT_KEY(key), &added);

        if (!added)
            return process_numbered(jobs, jobs->later_process_numbers.items[entry - 1]);
        array_push(&jobs->later_process_numbers, next);
    }
    array_push(&jobs->processes, (Process){number_of_attempt(jobs, attempt), last,
                                           proc == NONE ? 0 : proc, NONE, NONE, NONE});
    attempt->last_process = next;
    attempt->processes++;
    attempt->open_processes++;
    return array_last(&jobs->processes);
}

static int32_t add_pause(Jobs *jobs, JobAttempt *attempt, Pause pause)
{
    pause.attempt = number_of_attempt(jobs, attempt);
    pause.previous = attempt->last_pause;
    pause.resumed_ns = NONE;
    pause.reason = arena_span(&jobs->arena, pause.reason);
    array_push(&jobs->pauses, pause);
    attempt->last_pause = (int32_t)jobs->pauses.count;
    return attempt->last_pause;
}

static void end_hold(Jobs *jobs, Process *process, int64_t time_ns)
{
    if (process->hold != 0)
        jobs->pauses.items[process->hold - 1].to_ns = time_ns;
    process->hold = 0;
}

static void interrupt(Jobs *jobs, JobAttempt *attempt, Process *process, const JobChange *change,
                      Place place)
{
    Pause pause = {.reason = change->reason, .place = place};

    if (process->is_running) {
        pause.from_ns = process->start_ns;
        pause.to_ns = change->time_ns;
        add_pause(jobs, attempt, pause);
    }
    process->is_running = false;
    if (change->state == JOB_HELD && process->hold == 0) {
        pause.is_hold = true;
        pause.from_ns = change->time_ns;
        pause.to_ns = NONE;
        process->hold = add_pause(jobs, attempt, pause);
    }
}

static void execute(Jobs *jobs, JobAttempt *attempt, Process *process, int64_t time_ns)
{
    for (int32_t at = attempt->last_pause; at != 0; at = jobs->pauses.items[at - 1].previous) {
        if (jobs->pauses.items[at - 1].resumed_ns != NONE)
            break;
        jobs->pauses.items[at - 1].resumed_ns = time_ns;
    }
    end_hold(jobs, process, time_ns);
    process->start_ns = later(process->start_ns, time_ns);
    process->is_running = !process->is_over;
}

static void take_exit_code(JobAttempt *attempt, Process *process, int64_t code)
{
    if (code == NONE)
        return;
    process->exit_code = code;
    if (attempt->job.exit_code == NONE || attempt->job.exit_code == 0)
        attempt->job.exit_code = code;
}

static Kind end_process(Jobs *jobs, JobAttempt *attempt, Process *process, const JobChange *change)
{
    end_hold(jobs, process, change->time_ns);
    attempt->open_processes -= !process->is_over;
    process->is_over = true;
    process->is_running = false;
    process->end_ns = later(process->end_ns, change->time_ns);
    if (change->state == JOB_ABORTED) {
        attempt->was_aborted = process->was_aborted = true;
        if (!span_is_empty(change->reason))
            attempt->detail = arena_span(&jobs->arena, change->reason);
        return KIND_ATTEMPT_ABORT;
    }
    take_exit_code(attempt, process, change->exit_code);
    attempt->job.end_ns = later(attempt->job.end_ns, change->time_ns);
    attempt->has_end_event = attempt_has_ended(attempt);
    return attempt->has_end_event ? KIND_ATTEMPT_END : KIND_NONE;
}

static Kind change_process(Jobs *jobs, JobAttempt *attempt, const JobChange *change, Place place)
{
    Process *process = process_of(jobs, attempt, change->proc);
    int64_t now = change->time_ns;

    attempt->job.place = process->place = place;
    switch (change->state) {
    case JOB_SUBMITTED:
        attempt->submit_ns = attempt->submit_ns == NONE ? now : earlier(attempt->submit_ns, now);
        attempt->could_not_submit = false;
        return KIND_ATTEMPT_READY;
    case JOB_EXECUTING:
    case JOB_GRID_SUBMITTED:
        if (change->state == JOB_EXECUTING)
            execute(jobs, attempt, process, now);
        attempt->is_on_grid |= change->state == JOB_GRID_SUBMITTED;
        if (attempt->dispatch_ns == NONE || now < attempt->dispatch_ns)
            attempt->dispatch_ns = now;
        return KIND_ATTEMPT_DISPATCH;
    case JOB_EVICTED:
    case JOB_HELD:
        interrupt(jobs, attempt, process, change, place);
        return KIND_NONE;
    case JOB_RELEASED:
        end_hold(jobs, process, now);
        return KIND_NONE;
    default:
        return end_process(jobs, attempt, process, change);
    }
}

static void end_script(Stage *stage, const JobChange *change, Place place)
{
    stage->end_ns = change->time_ns;
    stage->place = place;
    if (change->exit_code != NONE) {
        stage->exit_code = change->exit_code;
        stage->has_failed = change->exit_code != 0;
    }
}

static void give_result(Stage *stage, const JobChange *change, bool has_failed, Place place)
{
    stage->result_ns = change->time_ns;
    stage->has_failed = has_failed;
    stage->place = place;
    if (change->exit_code != NONE || !has_failed)
        stage->exit_code = change->exit_code == NONE ? 0 : change->exit_code;
}

static Kind change_attempt(Jobs *jobs, JobAttempt *attempt, const JobChange *change, Place place)
{
    JobState state = change->state;

    switch (state) {
    case PRE_STARTED:
        attempt->pre.start_ns = change->time_ns;
        attempt->pre.place = place;
        return KIND_ATTEMPT_PREPARE;
    case PRE_TERMINATED:
        end_script(&attempt->pre, change, place);
        return KIND_NONE;
    case PRE_SUCCESS:
    case PRE_FAILURE:
        give_result(&attempt->pre, change, state == PRE_FAILURE, place);
        return KIND_NONE;
    case PRE_SKIPPED:
        give_result(&attempt->pre, change, false, place);
        attempt->is_skipped = true;
        return KIND_ATTEMPT_COLLECTED;
    case JOB_SUBMIT_FAILED:
        attempt->could_not_submit = true;
        attempt->job.place = place;
        return KIND_ATTEMPT_PREPARE;
    case CLUSTER_SUBMITTED:
        attempt->submit_ns = change->time_ns;
        attempt->awaits_jobs = true;
        return KIND_ATTEMPT_READY;
    case CLUSTER_REMOVED:
        attempt->awaits_jobs = false;
        attempt->was_aborted |= attempt->processes == 0;
        return KIND_NONE;
    case JOB_SUCCESS:
    case JOB_FAILURE:
        give_result(&attempt->job, change, state == JOB_FAILURE, place);
        return KIND_NONE;
    case POST_STARTED:
        attempt->post.start_ns = change->time_ns;
        attempt->post.place = place;
        return KIND_ATTEMPT_REPORTED;
    case POST_TERMINATED:
        end_script(&attempt->post, change, place);
        return KIND_ATTEMPT_COLLECTED;
    case POST_SUCCESS:
    case POST_FAILURE:
        give_result(&attempt->post, change, state == POST_FAILURE, place);
        return KIND_NONE;
    default:
        return change_process(jobs, attempt, change, place);
    }
}

static void record_engine(Jobs *jobs, const JobChange *change, Event *event)
{
    int64_t *last = change->state == DAGMAN_STARTED ? &jobs->last_start_ns : &jobs->last_stop_ns;

    jobs->has_engine = true;
    *last = later(*last, change->time_ns);
    event->kind = change->state == DAGMAN_STARTED ? KIND_ENGINE_START : KIND_ENGINE_STOP;
    event->value = value_of(change->exit_code);
}

JobAttempt *jobs_record(Jobs *jobs, const JobChange *change, Event *event)
{
    if (change->state == DAGMAN_STARTED || change->state == DAGMAN_FINISHED) {
        record_engine(jobs, change, event);
        return NULL;
    }

    /* DAGMan makes up a join node for a line with several parents and several children. */
    Node *node = jobs_find_node(jobs, change->node);
    if (node == NULL &&
        (span_is_empty(change->node) || span_contains(change->node, "_condor_join_node"))) {
        sink_text_if_any(jobs->sink, "comp.id", event->pairs ? (Span){0} : change->node);
        return NULL;
    }

    node = node ? node : jobs_node(jobs, change->node, event->place);

    JobAttempt *attempt = find_attempt(jobs, node, change);
    event->task = node->ident;
    if (change->state == JOB_OTHER) {
        event->seq = attempt ? attempt->try_number : NONE;
        return attempt;
    }
    if (attempt == NULL || starts_another(attempt, change))
        attempt = add_attempt(jobs, node, change->time_ns, event->place);
    if (attempt->seq == NONE)
        attempt->seq = change->seq;
    if (attempt->cluster == NONE && !attempt->pre.has_failed)
        attempt->cluster = change->cluster;
    if (span_is_empty(attempt->site) && !span_is_empty(change->site))
        attempt->site = arena_span(&jobs->arena, change->site);
    attempt->last_ns = later(attempt->last_ns, change->time_ns);
    event->seq = attempt->try_number;
    event->kind = change_attempt(jobs, attempt, change, event->place);
    return attempt;
}

/* Gives a reason to the earliest pause of that sort that has none. */
static void explain_pause(Jobs *jobs, const JobAttempt *attempt, bool is_hold, Span reason)
{
    Pause *earliest = NULL;

    for (int32_t at = attempt->last_pause; at != 0; at = jobs->pauses.items[at - 1].previous) {
        Pause *pause = &jobs->pauses.items[at - 1];

        if (pause->is_hold == is_hold && span_is_empty(pause->reason))
            earliest = pause;
    }
    if (earliest != NULL)
        earliest->reason = arena_span(&jobs->arena, reason);
}

void jobs_annotate(Jobs *jobs, JobAttempt *attempt, const JobChange *change)
{
    if (change->state == JOB_HELD || change->state == JOB_EVICTED)
        explain_pause(jobs, attempt, change->state == JOB_HELD, change->reason);
    if (change->state == JOB_ABORTED && attempt->was_aborted && span_is_empty(attempt->detail))
        attempt->detail = arena_span(&jobs->arena, change->reason);
    if (change->state == POST_TERMINATED && attempt->post.end_ns != NONE &&
        attempt->post.exit_code == NONE && change->exit_code != NONE) {
        attempt->post.exit_code = change->exit_code;
        attempt->post.has_failed = change->exit_code != 0;
    }
    if (change->state != JOB_TERMINATED || attempt->job.end_ns == NONE)
        return;
    for (int32_t at = attempt->last_process; at != 0; at = process_numbered(jobs, at)->previous) {
        Process *process = process_numbered(jobs, at);

        if (process->proc == change->proc && process->is_over)
            take_exit_code(attempt, process, change->exit_code);
    }
}

JobAttempt *jobs_add_unlogged(Jobs *jobs, Span node, Place place)
{
    JobAttempt *attempt = add_attempt(jobs, jobs_node(jobs, node, place), NONE, place);
    Process *process = process_of(jobs, attempt, NONE);

    process->is_over = attempt->is_unlogged = true;
    process->place = attempt->job.place = place;
    attempt->open_processes = 0;
    return attempt;
}

void jobs_extend_unlogged(Jobs *jobs, JobAttempt *attempt, int64_t start_ns, int64_t end_ns,
                          int64_t exit_code)
{
    Process *process = process_numbered(jobs, attempt->last_process);

    process->start_ns = process->start_ns == NONE ? start_ns : earlier(process->start_ns, start_ns);
    attempt->job.end_ns = attempt->last_ns = later(attempt->last_ns, end_ns);
    take_exit_code(attempt, process, exit_code);
}

void jobs_keep_stderr(Jobs *jobs, JobAttempt *attempt, Span path, Span text)
{
    Buffer masked = {0};
    size_t start, lines = 0;

    /* The cut could part a secret from the name by which the sink would know it. */
    secrets_add_masked(&masked, text);
    text = buffer_span(&masked);
    while (text.length > 0 && (uint8_t)text.data[text.length - 1] <= ' ')
        text.length--;
    for (start = text.length; start > 0 && text.length - start < STDERR_TAIL_BYTES; start--) {
        if (text.data[start - 1] == '\n' && ++lines == STDERR_TAIL_LINES)
            break;
    }
    while (start > 0 && start < text.length && (text.data[start] & 0xC0) == 0x80)
        start++;
    attempt->stderr_path = arena_span(&jobs->arena, path);
    attempt->stderr_tail = arena_span(&jobs->arena, span_from(text, start));
    buffer_free(&masked);
}

bool attempt_had_trouble(const JobAttempt *attempt)
{
    return attempt->pre.has_failed || attempt->job.has_failed || attempt->post.has_failed ||
           attempt->was_aborted || attempt->has_failed_program || attempt->last_pause != 0 ||
           (attempt->job.exit_code != NONE && attempt->job.exit_code != 0);
}
