/* Gives each kickstart record to its attempt. The file's name is the only link to the node. */
#include "input/compression.h"
#include "parsers/dagman/kickstart.h"
#include "parsers/dagman/workflow.h"

typedef struct {
    const SourceFile *file;
    Span node;
    int64_t number;
} Output;

bool output_name_read(Span file_name, const char *kind, Span *node, int64_t *number)
{
    Span name = span_after_last(name_without_compression(file_name), "/");
    size_t digits = 0;

    while (digits < name.length && is_digit(name.data[name.length - 1 - digits]))
        digits++;
    *number = NONE;
    *node = name;
    if (digits >= 3 && span_to_int(span_from(name, name.length - digits), number)) {
        node->length -= digits;
        if (!span_drop(node, "."))
            return false;
    }
    return span_drop(node, kind) && !span_is_empty(*node);
}

static double number_in(Span text)
{
    double number;
    return span_to_double(text, &number) ? number : NAN;
}

static void emit_record(Jobs *jobs, JobAttempt *attempt, const SourceFile *file,
                        const Invocation *record, int64_t ordinal)
{
    Sink *sink = jobs->sink;
    Node *node = jobs_node_of(jobs, attempt);
    Event event = jobs_step(jobs, attempt, record->is_cluster ? "cluster" : "invocation",
                            record->transformation, sink_place_in(sink, file, record->line));
    int64_t user_ns, system_ns;

    event.name = span_of(record->is_cluster ? "pegasus.cluster" : "pegasus.invocation");
    event.time_ns = record->start_ns;
    event.dur_ns = record->duration_ns;
    if (!record->is_cluster) {
        event.ref = ordinal;
        event.value = (double)exit_code_of_status(record->status);
    }
    if (span_to_scaled(record->user_time, 9, &user_ns) &&
        span_to_scaled(record->system_time, 9, &system_ns))
        sink_number(sink, span_of("cpu_s"), ((double)user_ns + (double)system_ns) / 1e9);
    sink_number(sink, span_of("memory_bytes"), number_in(record->max_rss) * 1024);
    if (!record->is_cluster && record->status != 0)
        sink_number(sink, span_of("raw_status"), (double)record->status);
    sink_text_if_any(sink, "subtask", record->derivation);
    sink_text_if_any(sink, "host", record->host);
    sink_text_if_any(sink, "detail", record->status_text);
    sink_emit(sink, &event);

    if (span_is_empty(attempt->host))
        attempt->host = arena_span(&jobs->arena, record->host);
    if (span_is_empty(attempt->site))
        attempt->site = arena_span(&jobs->arena, record->site);
    if (span_is_empty(node->category))
        node->category = arena_span(&jobs->arena, record->transformation);
    if (record->is_cluster || record->status == 0)
        return;
    attempt->has_failed_program = true;
    if (span_is_empty(attempt->stderr_tail) && !span_is_empty(record->standard_error))
        jobs_keep_stderr(jobs, attempt, span_of(file->name), record->standard_error);
}

static size_t count_submitted(const Jobs *jobs, const JobAttempt *last)
{
    size_t count = 0;

    for (; last != NULL; last = jobs_attempt(jobs, last->previous))
        count += last->processes > 0;
    return count;
}

/* By the job's id in the record if it has one that is logged, else by the file's number. */
static JobAttempt *logged_attempt(const Jobs *jobs, const Output *output, Span job_id)
{
    const Node *node = jobs_find_node(jobs, output->node);
    JobAttempt *attempt = node ? jobs_attempt(jobs, node->last_attempt) : NULL;
    JobChange job = change_new(0, JOB_OTHER, output->node);
    JobAttempt *same = change_read_job_id(&job, job_id) && job.cluster != NONE
                           ? jobs_find_attempt(jobs, &job)
                           : NULL;

    if (same != NULL && !same->has_output)
        return same;
    for (int64_t after = (int64_t)count_submitted(jobs, attempt); attempt != NULL;
         attempt = jobs_attempt(jobs, attempt->previous)) {
        if (attempt->processes > 0 && (--after == output->number || output->number == NONE))
            return attempt->has_output ? NULL : attempt;
    }
    return NULL;
}

/* Whether the attempt may come after the last that is logged. */
static bool is_beyond_logs(const Jobs *jobs, const Output *output)
{
    const Node *node = jobs_find_node(jobs, output->node);
    const JobAttempt *last = node ? jobs_attempt(jobs, node->last_attempt) : NULL;

    if (jobs->has_engine && jobs->last_stop_ns >= jobs->last_start_ns)
        return false;
    return last == NULL || last->is_unlogged ||
           output->number >= (int64_t)count_submitted(jobs, last);
}

static JobAttempt *attempt_for(Jobs *jobs, const Output *output, const Invocation *record,
                               bool is_leftover)
{
    if (!is_leftover)
        return logged_attempt(jobs, output, record->job_id);
    return is_beyond_logs(jobs, output)
               ? jobs_add_unlogged(jobs, output->node, sink_place_in(jobs->sink, output->file, 1))
               : NULL;
}

static void extend(Jobs *jobs, JobAttempt *attempt, const Invocation *record)
{
    bool is_failed_cluster = record->is_cluster && record->status != 0;

    attempt->job.has_failed |= is_failed_cluster;
    jobs_extend_unlogged(jobs, attempt, record->start_ns, record->start_ns + record->duration_ns,
                         is_failed_cluster ? NONE : exit_code_of_status(record->status));
}

/* False, with nothing emitted, if it belongs to no logged attempt and is not yet a leftover. */
static bool read_output(Jobs *jobs, const Output *output, bool is_leftover)
{
    JobAttempt *attempt = NULL;
    int64_t ordinal = 0;
    bool is_placed = true;

    sink_open(jobs->sink, output->file);

    KickstartScanner scanner = {sink_text_of_file(jobs->sink)};
    for (const Invocation *record; is_placed && (record = kickstart_next(&scanner)) != NULL;) {
        Line line = {record->first_line, record->line};

        if (attempt == NULL && (record->mistake == NULL || !is_leftover))
            attempt = attempt_for(jobs, output, record, is_leftover);
        if (attempt == NULL && !is_leftover) {
            is_placed = false;
        } else if (record->mistake != NULL || attempt == NULL) {
            sink_reject_line(jobs->sink, output->file, line,
                             record->mistake ? record->mistake
                                             : "no log has the attempt that this record is of");
        } else {
            attempt->has_output = true;
            attempt->output_number = output->number;
            if (attempt->is_unlogged)
                extend(jobs, attempt, record);
            emit_record(jobs, attempt, output->file, record, ordinal += !record->is_cluster);
        }
    }
    kickstart_free(&scanner);
    return is_placed;
}

void outputs_read(Jobs *jobs, const Source *source)
{
    ARRAY(Output) leftovers = {0};
    size_t logged = jobs->attempts.count;

    /* Last first, so that after a rescue run the files of its own attempts get them. */
    for (size_t i = source->files.count; i-- > 0;) {
        Output output = {&source->files.items[i]};
        Span name = span_of(output.file->name);

        if (output.file->role != FILE_OUTPUT)
            continue;
        if (!output_name_read(name, ".out", &output.node, &output.number))
            output = (Output){output.file, name_stem(name), NONE};
        if (logged == 0 || !read_output(jobs, &output, false))
            array_push(&leftovers, output);
    }
    while (leftovers.count > 0)
        read_output(jobs, &leftovers.items[--leftovers.count], true);
    free(leftovers.items);

    size_t unlogged = jobs->attempts.count - logged;
    if (unlogged > 0)
        sink_note(jobs->sink, "unlogged",
                  "%zu attempt%s in no log and known only from kickstart records, so with no time "
                  "of submission",
                  unlogged, unlogged == 1 ? " is" : "s are");
}
