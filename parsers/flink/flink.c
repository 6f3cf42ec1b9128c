/*
 * An archive is a list of REST answers, each a path and JSON held as text, in no useful order. So
 * those that matter are kept, and read in order at the end. An entry's number is its line.
 */
#include "parsers/flink/flink.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/dict.h"
#include "parsers/common/json_list.h"
#include "parsers/common/tracer/tracer.h"

/* No other setting is stored, since any may hold a password. */
static const char *const tuning[] = {"execution.batch.adaptive.auto-parallelism.enabled",
                                     "execution.checkpointing.interval",
                                     "execution.runtime-mode",
                                     "jobmanager.memory.process.size",
                                     "parallelism.default",
                                     "pipeline.max-parallelism",
                                     "restart-strategy.type",
                                     "state.backend.type",
                                     "taskmanager.cpu.cores",
                                     "taskmanager.memory.managed.size",
                                     "taskmanager.memory.network.max",
                                     "taskmanager.memory.process.size",
                                     "taskmanager.memory.task.heap.size",
                                     "taskmanager.numberOfTaskSlots"};

typedef struct {
    Span path; /* after /jobs/ID */
    Span text;
    int32_t number;
} Answer;

typedef struct {
    Sink *sink;
    const SourceFile *file;
    JsonReader *json;
    Place place;
    Arena arena;
    Buffer scratch;
    ARRAY(Answer) answers;
    int32_t entries;
    Dict vertex_ids, vertex_names, declared, attempts;
    Dict failed; /* "VERTEX (N/M) - execution #K" */
    ARRAY(Span) exceptions;
    ARRAY(int64_t) parallelism;
} Archive;

static bool wants(Span name, Span head)
{
    (void)name;
    head = json_visible(head);
    return span_starts_with(head, "{") && span_contains(span_until(head, "["), "\"archive\"") &&
           span_contains(head, "/jobs/");
}

static void find(Folder *folder)
{
    folder_add_lone_files(folder, &flink_parser, NULL);
}

static void keep_answer(void *context, const Json *entry)
{
    Archive *archive = context;
    Span path = json_text(entry, "path");

    archive->entries++;
    if (!span_skip(&path, "/jobs/") || span_equals(path, "overview") ||
        span_ends_with(path, "/accumulators"))
        return;
    path = span_from(path, span_until(path, "/").length);
    array_push(&archive->answers,
               (Answer){arena_span(&archive->arena, path),
                        arena_span(&archive->arena, json_text(entry, "json")), archive->entries});
}

static int64_t instant(const Json *object, const char *key)
{
    int64_t ns = json_scaled(object, key, 6);
    return ns > 0 && ns < LATEST_INSTANT ? ns : NONE;
}

static Ident ident(Archive *archive, const char *domain, Span value)
{
    return sink_ident(archive->sink, domain, value);
}

static bool is_first(Dict *seen, Ident of, int64_t number)
{
    int64_t key[] = {of, number};
    bool added;

    dict_add(seen, DICT_KEY(key), &added);
    return added;
}

/* Two vertices may have one name. */
static void add_vertex(Archive *archive, const Json *vertex)
{
    Event event = event_new("flink.vertex", KIND_STAGE_DEF, NONE, archive->place);
    Event run = event_new("flink.vertex.run", KIND_STAGE_RUN, instant(vertex, "start-time"),
                          archive->place);
    Span status = json_text(vertex, "status");
    Buffer *name = &archive->scratch;
    bool added;

    event.seq = dict_add(&archive->vertex_ids, json_text(vertex, "id"), &added);
    if (!added)
        return;
    name->length = 0;
    buffer_add_span(name, json_text(vertex, "name"));
    while (dict_find(&archive->vertex_names, buffer_span(name)) != 0)
        buffer_printf(name, " #%" PRId64, event.seq);
    dict_add(&archive->vertex_names, buffer_span(name), NULL);
    array_push(&archive->parallelism, json_scaled(vertex, "parallelism", 0));
    event.data = run.data = ident(archive, "stage", buffer_span(name));
    event.value = run.value = json_number(vertex, "parallelism");
    sink_emit(archive->sink, &event);
    run.seq = 1;
    run.peer = ident(archive, "outcome",
                     span_of(span_equals(status, "FINISHED") ? "succeeded"
                             : span_equals(status, "FAILED") ? "failed"
                                                             : "cancelled"));
    if (run.time_ns != NONE && instant(vertex, "end-time") >= run.time_ns)
        run.dur_ns = instant(vertex, "end-time") - run.time_ns;
    if (run.time_ns != NONE)
        sink_emit(archive->sink, &run);
}

static Ident stage_of(Archive *archive, Span id)
{
    int32_t number = dict_find(&archive->vertex_ids, id);
    return number ? ident(archive, "stage", dict_key(&archive->vertex_names, number)) : 0;
}

static void add_edges(Archive *archive, const Json *node)
{
    json_each(input, json_member(node, "inputs")) {
        Event edge = event_new("flink.input", KIND_STAGE_EDGE, NONE, archive->place);

        edge.data = stage_of(archive, json_text(node, "id"));
        edge.peer = stage_of(archive, json_text(input, "id"));
        sink_number(archive->sink, span_of("blocking"),
                    span_starts_with(json_text(input, "exchange"), "blocking"));
        sink_text_if_any(archive->sink, "exchange", json_text(input, "exchange"));
        sink_text_if_any(archive->sink, "strategy", json_text(input, "ship_strategy"));
        sink_emit(archive->sink, &edge);
    }
}

static void set_if_given(Archive *archive, const char *key, Span value)
{
    if (!span_is_empty(value))
        sink_setting(archive->sink, key, value);
}

static void read_job(Archive *archive, const Json *job)
{
    Span state = json_text(job, "state");
    Event start =
        event_new("flink.job.start", KIND_ENGINE_START, instant(job, "start-time"), archive->place);
    Event stop =
        event_new("flink.job.end", KIND_ENGINE_STOP, instant(job, "end-time"), archive->place);

    stop.value = span_equals(state, "FINISHED") ? 0 : span_equals(state, "FAILED") ? 1 : NAN;
    sink_emit(archive->sink, &start);
    if (stop.time_ns != NONE)
        sink_emit(archive->sink, &stop);
    set_if_given(archive, "application", json_text(job, "name"));
    set_if_given(archive, "application_id", json_text(job, "jid"));
    set_if_given(archive, "job_type", json_text(job, "job-type"));
    set_if_given(archive, "job_state", state);
    json_each(vertex, json_member(job, "vertices"))
        add_vertex(archive, vertex);
    json_each(node, json_member(json_member(job, "plan"), "nodes"))
        add_edges(archive, node);
}

static void add_exception(Archive *archive, const Json *entry)
{
    bool added;

    dict_add(&archive->failed, json_text(entry, "taskName"), &added);
    if (added)
        array_push(&archive->exceptions,
                   arena_span(&archive->arena, span_until(json_text(entry, "stacktrace"), "\n")));
    json_each(other, json_member(entry, "concurrentExceptions"))
        add_exception(archive, other);
}

static void read_about_job(Archive *archive, Span path, const Json *answer)
{
    if (span_equals(path, "")) {
        read_job(archive, answer);
    } else if (span_equals(path, "/exceptions")) {
        json_each(entry, json_member(json_member(answer, "exceptionHistory"), "entries"))
            add_exception(archive, entry);
    } else if (span_equals(path, "/checkpoints")) {
        set_if_given(archive, "completed_checkpoints",
                     json_text(json_member(answer, "counts"), "completed"));
        set_if_given(archive, "failed_checkpoints",
                     json_text(json_member(answer, "counts"), "failed"));
    } else if (span_equals(path, "/config")) {
        set_if_given(archive, "parallelism",
                     json_text(json_member(answer, "execution-config"), "job-parallelism"));
    } else if (span_equals(path, "/jobmanager/environment")) {
        set_if_given(archive, "java_version", json_text(json_member(answer, "jvm"), "version"));
    } else if (span_equals(path, "/jobmanager/config")) {
        json_each(setting, answer) {
            for (size_t i = 0; i < LENGTH(tuning); i++) {
                if (span_equals(json_text(setting, "key"), tuning[i]))
                    set_if_given(archive, tuning[i], json_text(setting, "value"));
            }
        }
    }
}

/* 0 for one that was never deployed. */
static Ident worker_of(Archive *archive, const Json *attempt)
{
    Span endpoint = json_text(attempt, json_member(attempt, "endpoint") ? "endpoint" : "host");
    Span id = json_text(attempt, "taskmanager-id");
    Event def = event_new("flink.taskmanager", KIND_WORKER_DEF, NONE, archive->place);

    if (span_is_empty(endpoint) || span_equals(endpoint, "(unassigned)"))
        return 0;
    def.worker = ident(archive, "worker", span_is_empty(id) ? endpoint : id);
    def.data = ident(archive, "host", span_until(endpoint, ":"));
    if (is_first(&archive->declared, def.worker, 0))
        sink_emit(archive->sink, &def);
    return def.worker;
}

static void emit_step(Archive *archive, Event event, const char *name, Kind kind, int64_t time_ns)
{
    event.name = span_of(name);
    event.kind = kind;
    event.time_ns = time_ns;
    if (time_ns != NONE || !kind_has(kind, IS_TIMED))
        sink_emit(archive->sink, &event);
}

static int64_t time_in(const Json *attempt, const char *state)
{
    int64_t ns = json_scaled(json_member(attempt, "status-duration"), state, 6);
    return ns > 0 && ns < LATEST_INSTANT / 8 ? ns : 0;
}

/* Its start-time is when it was deployed, and the lengths of its states give the rest. */
static void add_times(Archive *archive, const Json *attempt, Event event)
{
    int64_t deployed_ns =
        instant(attempt, json_member(attempt, "start-time") ? "start-time" : "start_time");
    int64_t end_ns = instant(attempt, "end-time");
    Span status = json_text(attempt, "status");
    bool is_cancelled = span_equals(status, "CANCELED");

    end_ns = end_ns == NONE ? NONE : later(end_ns, deployed_ns);
    if (deployed_ns != NONE) {
        int64_t scheduled_ns = deployed_ns - time_in(attempt, "SCHEDULED");
        int64_t running_ns =
            deployed_ns + time_in(attempt, "DEPLOYING") + time_in(attempt, "INITIALIZING");

        emit_step(archive, event, "flink.created", KIND_ATTEMPT_PREPARE,
                  scheduled_ns - time_in(attempt, "CREATED"));
        emit_step(archive, event, "flink.scheduled", KIND_ATTEMPT_READY, scheduled_ns);
        emit_step(archive, event, "flink.deploying", KIND_ATTEMPT_DISPATCH, deployed_ns);
        if (json_number(json_member(attempt, "status-duration"), "RUNNING") != -1)
            emit_step(archive, event, "flink.running", KIND_ATTEMPT_START,
                      end_ns == NONE ? running_ns : earlier(running_ns, end_ns));
        emit_step(archive, event, "flink.ended", KIND_ATTEMPT_END, end_ns);
    }
    event.data = ident(archive, "outcome",
                       span_of(span_equals(status, "FINISHED") ? "succeeded"
                               : is_cancelled                  ? "cancelled"
                                                               : "failed"));
    event.peer = span_equals(status, "FINISHED") ? 0 : ident(archive, "reason", status);
    emit_step(archive, event, "flink.status", KIND_ATTEMPT_DONE, end_ns);
}

/* What is unknown is -1 or "NaN". */
static void add_metrics(Archive *archive, const Json *metrics, Event event)
{
    static const char *const keys[][2] = {{"busy_s", "accumulated-busy-time"},
                                          {"idle_s", "accumulated-idle-time"},
                                          {"backpressured_s", "accumulated-backpressured-time"},
                                          {"input_records", "read-records"},
                                          {"output_records", "write-records"},
                                          {"input_bytes", "read-bytes"},
                                          {"output_bytes", "write-bytes"}};

    for (size_t i = 0; i < LENGTH(keys); i++) {
        Span key = span_of(keys[i][0]);
        double value = json_number(metrics, keys[i][1]);

        sink_number(archive->sink, key,
                    value < 0                   ? NAN
                    : span_ends_with(key, "_s") ? value / 1000
                                                : value);
    }
    emit_step(archive, event, "flink.metrics", KIND_ATTEMPT_USAGE, NONE);
}

/* The numbers of a subtask's attempt that won a speculative race, and of the last that was in it.
 */
typedef struct {
    int64_t winner, last;
} Race;

static Race race_of(const Json *attempt)
{
    Race race = {json_scaled(attempt, "attempt", 0), NONE};

    json_each(other, json_member(attempt, "other-concurrent-attempts"))
        race.last = later(race.last, json_scaled(other, "attempt", 0));
    return span_equals(json_text(attempt, "status"), "FINISHED") && race.last > race.winner &&
                   race.last < INT32_MAX - 1
               ? race
               : (Race){NONE, NONE};
}

/* A task's last try gives its state, so a success comes after the copies that raced it. */
static int64_t try_in(Race race, int64_t number)
{
    return number == race.winner                         ? race.last + 1
           : number > race.winner && number <= race.last ? number
                                                         : number + 1;
}

static void add_attempt(Archive *archive, int32_t vertex, const Json *attempt, Race race)
{
    int64_t subtask = json_scaled(attempt, "subtask", 0),
            number = json_scaled(attempt, "attempt", 0);
    Span stage = dict_key(&archive->vertex_names, vertex);
    Event event = event_new("flink.subtask", KIND_TASK_DEF, NONE, archive->place), def = event;
    Buffer *name = &archive->scratch;

    if (subtask < 0 || subtask >= INT32_MAX || number < 0 || number >= INT32_MAX - 1) {
        sink_reject_line(archive->sink, archive->file, (Line){.number = archive->place.line},
                         "an attempt with no subtask or number");
        return;
    }
    name->length = 0;
    buffer_printf(name, "%.*s (%" PRId64 "/%" PRId64 ")", SPAN_ARGS(stage), subtask + 1,
                  archive->parallelism.items[vertex - 1]);
    def.task = event.task = ident(archive, "task", buffer_span(name));
    if (is_first(&archive->declared, def.task, 0)) {
        def.seq = ((int64_t)vertex << 32) + subtask;
        def.data = ident(archive, "category", stage);
        def.peer = ident(archive, "stage", stage);
        sink_number(archive->sink, span_of("parents_known"), 0);
        sink_number(archive->sink, span_of("subtask"), (double)subtask);
        sink_emit(archive->sink, &def);
    }
    if (!is_first(&archive->attempts, event.task, number))
        return;
    buffer_printf(name, " - execution #%" PRId64, number);

    int32_t failure = dict_find(&archive->failed, buffer_span(name));
    event.seq = try_in(race, number);
    event.worker = worker_of(archive, attempt);
    add_times(archive, attempt, event);
    add_metrics(archive, json_member(attempt, "metrics"), event);
    if (failure != 0) {
        sink_text_if_any(archive->sink, "detail", archive->exceptions.items[failure - 1]);
        emit_step(archive, event, "flink.exception", KIND_ATTEMPT_INFO, NONE);
    }
    json_each(other, json_member(attempt, "other-concurrent-attempts"))
        add_attempt(archive, vertex, other, race);
}

/* A vertex lists only each subtask's latest attempt. All of them have paths of their own. */
static void read_about_vertex(Archive *archive, Span path, const Json *answer)
{
    span_skip(&path, "/vertices/");

    Span id = span_until(path, "/");
    int32_t vertex = dict_find(&archive->vertex_ids, id);

    if (vertex != 0 && span_contains(path, "/attempts/"))
        add_attempt(archive, vertex, answer, race_of(answer));
    json_each(subtask,
              vertex != 0 && id.length == path.length ? json_member(answer, "subtasks") : NULL)
        add_attempt(archive, vertex, subtask, race_of(subtask));
}

/* In the order in which they are read. */
typedef enum {
    ABOUT_JOB,
    ABOUT_VERTEX,
    ABOUT_ATTEMPT,
} Subject;

static Subject subject_of(Span path)
{
    return !span_starts_with(path, "/vertices/") ? ABOUT_JOB
           : span_contains(path, "/attempts/")   ? ABOUT_ATTEMPT
                                                 : ABOUT_VERTEX;
}

static void read_answers(Archive *archive, Subject subject)
{
    array_each(answer, &archive->answers) {
        if (subject_of(answer->path) != subject)
            continue;

        const Json *json = json_parse(archive->json, answer->text);
        archive->place.line = answer->number;
        if (json == NULL)
            sink_reject_line(archive->sink, archive->file, (Line){answer->path, answer->number},
                             json_fault(archive->json));
        else
            (subject == ABOUT_JOB ? read_about_job : read_about_vertex)(archive, answer->path,
                                                                        json);
    }
}

static void parse(const Source *source, const ParseOptions *options, Sink *sink)
{
    const SourceFile *file = source->files.items;
    Archive archive = {sink, file, json_reader_new(), sink_place_in(sink, file, 0)};
    Dict *dicts[] = {&archive.vertex_ids, &archive.vertex_names, &archive.declared,
                     &archive.attempts, &archive.failed};
    Error error;

    (void)options;
    json_list_read(sink, file, archive.json, (JsonVisitor){"archive", &archive, keep_answer});
    for (Subject subject = ABOUT_JOB; subject <= ABOUT_ATTEMPT; subject++)
        read_answers(&archive, subject);
    sink_remark(sink, "messages",
                NO_MESSAGES_NOTE ", though a source is counted busy unless it is known to be idle");
    if (archive.vertex_ids.keys.count == 0) {
        error_set(&error, "%s lacks the entry /jobs/ID, which lists the job's vertices",
                  file->shown);
        sink_fail(sink, &error);
    }
    for (size_t i = 0; i < LENGTH(dicts); i++)
        dict_free(dicts[i]);
    json_reader_free(archive.json);
    arena_free(&archive.arena);
    buffer_free(&archive.scratch);
    free(archive.answers.items);
    free(archive.exceptions.items);
    free(archive.parallelism.items);
}

const Parser flink_parser = {
    "flink", "Flink's job archives",
    wants,   find,
    parse,   .known_by = "a JSON object whose \"archive\" lists paths under /jobs/",
};
