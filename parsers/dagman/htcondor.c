#include "parsers/dagman/htcondor.h"

#include "base/files.h"
#include "base/message.h"
#include "parsers/dagman/records.h"

typedef struct {
    Record *record;
    size_t order;
} Chosen;

typedef ARRAY(Chosen) Choice;

/* The log of DAGMan's own process tells its starts and stops as a job's. */
static void keep_starts_and_stops(RecordLog *log)
{
    size_t kept = 0;
    bool is_running = false;

    array_each(record, &log->records) {
        JobState state = record->change.state;
        bool is_stop = state == JOB_TERMINATED || state == JOB_ABORTED || state == JOB_EVICTED;

        if (state != JOB_EXECUTING && !(is_stop && is_running))
            continue;
        is_running = !is_stop;
        record->name = is_stop ? "condor.dagman_finished" : "condor.dagman_started";
        record->change.state = is_stop ? DAGMAN_FINISHED : DAGMAN_STARTED;
        record->change.node = (Span){0};
        if (state == JOB_ABORTED)
            record->change.exit_code = 2; /* as DAGMan exits when it is removed */
        log->records.items[kept++] = *record;
    }
    log->records.count = kept;
}

static bool has_start(const RecordLogs *logs)
{
    array_each(log, logs) {
        array_each(record, &log->records) {
            if (record->change.state == DAGMAN_STARTED)
                return true;
        }
    }
    return false;
}

static void read_logs(Sink *sink, const Source *source, FileRole role, RecordLogs *logs)
{
    array_each(file, &source->files) {
        if (file->role != (int)role)
            continue;
        array_push(logs, (RecordLog){file});
        (role == FILE_DAGMAN_OUT ? dagman_out_read : event_log_read)(sink, array_last(logs));
        if (role == FILE_DAGMAN_LOG)
            keep_starts_and_stops(array_last(logs));
    }
}

/* The job and its change, and for `is_exact`, the time too. */
static Span key_of(Buffer *key, const Record *record, bool is_exact)
{
    const CivilTime *at = &record->date.civil;
    int64_t numbers[] = {record->change.cluster, record->change.proc,
                         is_exact ? ((at->day * 24 + at->hour) * 60 + at->minute) * 60 + at->second
                                  : NONE};

    key->length = 0;
    buffer_add_span(key, DICT_KEY(numbers));
    buffer_add(key, record->name);
    buffer_add_char(key, ' ');
    buffer_add_span(key, record->change.node);
    return buffer_span(key);
}

static Choice choose_records(const RecordLogs *logs)
{
    Choice choice = {0};
    Dict seen = {0};
    Buffer key = {0};

    /* dagman.out is read last, and comes first in a tie, as a PRE script precedes its job. */
    array_each(log, logs) {
        bool is_out = log->file->role == FILE_DAGMAN_OUT;
        size_t from = choice.count;

        array_each(record, &log->records) {
            if (dict_find(&seen, key_of(&key, record, !is_out)) == 0)
                array_push(&choice, (Chosen){record, choice.count + (is_out ? 0 : SIZE_MAX / 2)});
        }
        for (size_t i = from; i < choice.count && !is_out; i++) {
            dict_add(&seen, key_of(&key, choice.items[i].record, true), NULL);
            dict_add(&seen, key_of(&key, choice.items[i].record, false), NULL);
        }
    }
    dict_free(&seen);
    buffer_free(&key);
    return choice;
}

static void overlay(Amounts *amounts, const Amounts *newer)
{
    double *fields[] = {&amounts->cores, &amounts->gpus, &amounts->memory_bytes,
                        &amounts->disk_bytes, &amounts->cpu_s};
    const double values[] = {newer->cores, newer->gpus, newer->memory_bytes, newer->disk_bytes,
                             newer->cpu_s};

    for (size_t i = 0; i < LENGTH(values); i++) {
        if (!isnan(values[i]))
            *fields[i] = values[i];
    }
}

static void take_facts(Jobs *jobs, JobAttempt *attempt, const Record *record)
{
    if (!span_is_empty(record->host) &&
        (record->change.proc == 0 || record->is_outside_dag || span_is_empty(attempt->host))) {
        attempt->host = arena_span(&jobs->arena, record->host);
        attempt->slot = arena_span(&jobs->arena, record->slot);
    }
    overlay(&attempt->asked, &record->asked);
    overlay(&attempt->given, &record->given);
    overlay(&attempt->used, &record->used);
}

static void annotate(Jobs *jobs, const Choice *choice)
{
    size_t missed = 0;

    array_each(chosen, choice) {
        const JobChange *change = &chosen->record->change;
        JobAttempt *attempt = change->cluster == NONE ? NULL : jobs_find_attempt(jobs, change);

        if (attempt != NULL) {
            take_facts(jobs, attempt, chosen->record);
            jobs_annotate(jobs, attempt, change);
        }
        missed += attempt == NULL && change->state == JOB_SUBMITTED &&
                  !span_contains(change->node, "_condor_join_node");
    }
    if (missed > 0)
        sink_note(jobs->sink, "short_jobstate",
                  "HTCondor's logs have %zu submission%s that the job state log lacks, and only "
                  "that log is counted; move it aside to go by the others",
                  missed, plural(missed));
}

static int by_time(const void *left, const void *right)
{
    const Chosen *a = left, *b = right;
    int64_t a_ns = a->record->change.time_ns, b_ns = b->record->change.time_ns;

    return a_ns != b_ns ? (a_ns > b_ns) - (a_ns < b_ns)
                        : (a->order > b->order) - (a->order < b->order);
}

static void record_all(Jobs *jobs, Choice *choice)
{
    if (choice->count > 0)
        qsort(choice->items, choice->count, sizeof(Chosen), by_time);
    array_each(chosen, choice) {
        const Record *record = chosen->record;
        Event event = event_new(record->name, KIND_NONE, record->change.time_ns, record->place);
        JobAttempt *attempt = jobs_record(jobs, &record->change, &event);

        sink_emit(jobs->sink, &event);
        if (attempt != NULL)
            take_facts(jobs, attempt, record);
        if (attempt != NULL && record->is_outside_dag &&
            span_is_empty(jobs_node_of(jobs, attempt)->category))
            jobs_node_of(jobs, attempt)->category = arena_span(&jobs->arena, record->batch);
    }
}

static ClockHints find_hints(const Source *source, const ParseOptions *options)
{
    const Workflow *workflow = source->details;
    const SourceFile *metrics = source_file(source, FILE_METRICS);
    Span planned = braindump_value(&workflow->braindump, "timestamp"); /* 20230305T091006-0800 */
    ClockHints hints = {options->zone, NONE, NONE};
    Buffer text = {0};
    int64_t number;
    Error error;

    if (planned.length == 20 && span_to_int(span_from(planned, 16), &number))
        hints.offset_ns =
            (planned.data[15] == '-' ? -1 : 1) * (number / 100 * HOUR + number % 100 * MINUTE);
    if (metrics != NULL && file_read(metrics->path, &text, &error)) {
        Span rest = buffer_span(&text);

        if (span_skip_past(&rest, "\"start_time\":") &&
            date_read_instant(span_trim(span_until(rest, ",\r\n")), &number))
            hints.start_ns = number;
    }
    buffer_free(&text);
    return hints;
}

void htcondor_read(Jobs *jobs, const Source *source, const ParseOptions *options)
{
    bool is_counted = jobs->attempts.count == 0;
    RecordLogs logs = {0};

    read_logs(jobs->sink, source, FILE_EVENT_LOG, &logs);
    read_logs(jobs->sink, source, FILE_DAGMAN_OUT, &logs);
    if (is_counted && !jobs->has_engine && !has_start(&logs))
        read_logs(jobs->sink, source, FILE_DAGMAN_LOG, &logs);
    if (is_counted)
        records_place_in_time(jobs->sink, &logs, find_hints(source, options));

    Choice choice = choose_records(&logs);
    if (is_counted)
        record_all(jobs, &choice);
    else
        annotate(jobs, &choice);
    array_each(log, &logs) {
        jobs->tolerance = later(jobs->tolerance, log->tolerance);
        if (is_counted && log->is_cut && !jobs->has_engine)
            sink_setting(jobs->sink, "log_stops_short", span_of("yes"));
    }
    free(choice.items);
    record_logs_free(&logs);
}
