#include "parsers/wfformat/wfformat.h"

#include "base/dict.h"
#include "parsers/common/local_clock.h"
#include "parsers/common/spelling.h"

typedef struct {
    Sink *sink;
    Place place;
    LocalClock clock;
    Dict declared, executed;
    bool is_untimed;
} Instance;

static bool wants(Span name, Span head)
{
    (void)name;
    return span_starts_with(json_visible(head), "{") &&
           (span_contains(head, "\"schemaVersion\"") || span_contains(head, "\"specification\"")) &&
           (span_contains(head, "\"workflow\"") || span_contains(head, "WfCommons"));
}

static void find(Folder *folder)
{
    folder_add_lone_files(folder, &wfformat_parser, NULL);
}

static Event event_of(const Instance *instance, const char *name, Kind kind, int64_t time_ns)
{
    return event_new(name, kind, time_ns, instance->place);
}

static void reject(Instance *instance, const char *what, Span id)
{
    char *reason = xasprintf("%s \"%.*s\"", what, SPAN_ARGS(id));

    sink_reject_at(instance->sink, instance->place, reason);
    free(reason);
}

/* Public instances have 2020-12-26T03:13:32+00:00, 20200404T201725+0000 and 05-10-23T16:23:32Z. */
static int64_t instant_of(Instance *instance, const Json *object)
{
    bool needs_order;
    int64_t ns;
    Date date;

    if (!spelled_date(json_text(object, "executedAt"), MONTH_FIRST, &date, &needs_order) ||
        !date_local_ns(&date, &ns))
        return NONE;
    return date.has_zone ? ns - date.offset_ns : local_clock_read(&instance->clock, NULL, ns);
}

/* NONE unless it is a duration. */
static int64_t length_of(const Json *object, const char *key)
{
    int64_t ns = json_scaled(object, key, 9);
    return ns >= 0 && ns < LATEST_INSTANT ? ns : NONE;
}

/* NAN unless it is a count that can be stored. */
static double amount_of(const Json *object, const char *key)
{
    double number = json_number(object, key);
    return number >= 0 && number < 0x1p62 ? number : NAN;
}

/* Where a name is also the id, it is the program and a number, as in mProject_ID0000002. */
static Span category_of(const Json *task)
{
    Span name = json_text(task, "name"), stem = name;

    while (stem.length > 0 && is_digit(stem.data[stem.length - 1]))
        stem.length--;
    return span_same(name, json_text(task, "id")) && stem.length < name.length &&
                   (span_drop(&stem, "_ID") || span_drop(&stem, "_"))
               ? stem
               : name;
}

static void emit_links(Instance *instance, const Json *task, const char *key, Kind kind)
{
    Ident own = sink_ident(instance->sink, "task", json_text(task, "id"));
    bool is_downward = strcmp(key, "children") == 0;

    json_each(item, json_member(task, key)) {
        Event event = event_of(instance, "wfformat.link", kind, NONE);

        if (kind == KIND_TASK_EDGE && !dict_find(&instance->declared, item->text)) {
            reject(instance, "a parent or child is no task:", item->text);
            continue;
        }

        Ident other =
            sink_ident(instance->sink, kind == KIND_TASK_EDGE ? "task" : "file", item->text);
        event.task = is_downward ? other : own;
        *(kind == KIND_TASK_EDGE ? &event.peer : &event.data) = is_downward ? own : other;
        if (other != own)
            sink_emit(instance->sink, &event);
    }
}

static void emit_specification(Instance *instance, const Json *specification)
{
    Sink *sink = instance->sink;

    json_each(task, json_member(specification, "tasks")) {
        Event event = event_of(instance, "wfformat.task", KIND_TASK_DEF, NONE);
        bool is_new;

        event.seq = dict_add(&instance->declared, json_text(task, "id"), &is_new);
        event.task = sink_ident(sink, "task", json_text(task, "id"));
        event.data = sink_ident(sink, "category", category_of(task));
        if (is_new)
            sink_emit(sink, &event);
        else
            reject(instance, "two tasks have the id", json_text(task, "id"));
    }
    json_each(task, json_member(specification, "tasks")) {
        emit_links(instance, task, "parents", KIND_TASK_EDGE);
        emit_links(instance, task, "children", KIND_TASK_EDGE);
        emit_links(instance, task, "inputFiles", KIND_TASK_READS);
        emit_links(instance, task, "outputFiles", KIND_TASK_WRITES);
    }
    json_each(file, json_member(specification, "files")) {
        Event event = event_of(instance, "wfformat.file", KIND_FILE_DEF, NONE);

        event.data = sink_ident(sink, "file", json_text(file, "id"));
        event.value = amount_of(file, "sizeInBytes");
        sink_emit(sink, &event);
    }
}

static void emit_attempt(Instance *instance, const Json *task)
{
    Sink *sink = instance->sink;
    const Json *machines = json_member(task, "machines");
    int64_t start_ns = instant_of(instance, task), length_ns = length_of(task, "runtimeInSeconds");
    Event event = event_of(instance, "wfformat.execution", KIND_ATTEMPT_DISPATCH, start_ns);
    bool is_new;

    dict_add(&instance->executed, json_text(task, "id"), &is_new);
    if (!is_new || length_ns == NONE || !dict_find(&instance->declared, json_text(task, "id"))) {
        reject(instance,
               !is_new             ? "there are two executions of"
               : length_ns == NONE ? "no usable runtime for"
                                   : "an execution is of no task:",
               json_text(task, "id"));
        return;
    }
    instance->is_untimed |= start_ns == NONE;
    event.task = sink_ident(sink, "task", json_text(task, "id"));
    event.worker =
        machines && machines->size > 1 ? sink_ident(sink, "worker", machines[1].text) : 0;
    event.seq = 1;
    event.value = amount_of(task, "coreCount") < 1e9 ? amount_of(task, "coreCount") : NAN;
    sink_emit(sink, &event);

    event.kind = KIND_ATTEMPT_START, event.dur_ns = length_ns, event.value = NAN;
    if (start_ns != NONE)
        sink_emit(sink, &event);

    event.kind = KIND_ATTEMPT_USAGE, event.time_ns = event.dur_ns = NONE;
    sink_number(sink, span_of("execution_s"), json_number(task, "runtimeInSeconds"));
    sink_number(sink, span_of("cpu_pct"), amount_of(task, "avgCPU"));
    sink_number(sink, span_of("memory_bytes"), amount_of(task, "memoryInBytes"));
    sink_number(sink, span_of("read_bytes"), amount_of(task, "readBytes"));
    sink_number(sink, span_of("written_bytes"), amount_of(task, "writtenBytes"));
    sink_emit(sink, &event);

    event.kind = KIND_ATTEMPT_DONE, event.time_ns = start_ns == NONE ? NONE : start_ns + length_ns;
    event.data = sink_ident(sink, "outcome", span_of("succeeded"));
    sink_emit(sink, &event);
}

static void emit_execution(Instance *instance, const Json *execution)
{
    Sink *sink = instance->sink;
    int64_t start_ns = instant_of(instance, execution);
    int64_t length_ns = length_of(execution, "makespanInSeconds");
    Event event = event_of(instance, "wfformat.start", KIND_ENGINE_START, later(0, start_ns));

    if (start_ns == NONE) {
        reject(instance, "executedAt is no date:", json_text(execution, "executedAt"));
        sink_setting(sink, "clock", span_of("relative"));
    }
    sink_emit(sink, &event);
    event =
        event_of(instance, "wfformat.end", KIND_ENGINE_STOP, event.time_ns + later(0, length_ns));
    sink_emit(sink, &event);
    json_each(machine, json_member(execution, "machines")) {
        event = event_of(instance, "wfformat.machine", KIND_WORKER_DEF, NONE);
        event.worker = sink_ident(sink, "worker", json_text(machine, "nodeName"));
        event.data = sink_ident(sink, "host", json_text(machine, "nodeName"));
        event.value = amount_of(json_member(machine, "cpu"), "coreCount");
        sink_number(sink, span_of("memory_bytes"), amount_of(machine, "memoryInBytes"));
        sink_emit(sink, &event);
    }
    json_each(task, json_member(execution, "tasks"))
        emit_attempt(instance, task);
    if (instance->is_untimed)
        sink_remark(sink, "starts",
                    "the instance says how long its tasks ran and not when, so there is no "
                    "timeline or critical path");
}

static void emit_instance(Instance *instance, const Json *top)
{
    const Json *workflow = json_member(top, "workflow"),
               *system = json_member(top, "runtimeSystem");

    sink_setting(instance->sink, "application", json_text(top, "name"));
    if (system != NULL) {
        sink_setting(instance->sink, "engine", json_text(system, "name"));
        sink_setting(instance->sink, "engine_version", json_text(system, "version"));
    }
    emit_specification(instance, json_member(workflow, "specification"));
    if (json_member(workflow, "execution") != NULL)
        emit_execution(instance, json_member(workflow, "execution"));
    else
        sink_note(instance->sink, "starts", "it has no execution, so no task has run");
}

static void parse(const Source *source, const ParseOptions *options, Sink *sink)
{
    const SourceFile *file = source->files.items;
    Instance instance = {sink, sink_place_in(sink, file, 1), {options->zone}};
    JsonReader *json = json_reader_new();
    Buffer updated = {0};
    Error error;

    sink_open(sink, file);

    const Json *top = json_parse(json, sink_text_of_file(sink));
    if (wfformat_update(top, &updated))
        top = json_parse(json, buffer_span(&updated));
    if (top == NULL) {
        error_set(&error, "%s:%d: %s", file->shown, json_line(json), json_fault(json));
        sink_fail(sink, &error);
    } else if (!wfformat_check(top, &error)) {
        error_context(&error, "%s%s", file->shown, updated.length ? ", read as version 1.5" : "");
        sink_fail(sink, &error);
    } else {
        emit_instance(&instance, top);
        local_clock_tell(&instance.clock, sink);
    }
    json_reader_free(json);
    buffer_free(&updated);
    dict_free(&instance.declared);
    dict_free(&instance.executed);
}

const Parser wfformat_parser = {
    "wfformat", "WfCommons' instances, in JSON",
    wants,      find,
    parse,      .known_by = "the members \"schemaVersion\" and \"workflow\" in their first 8 KiB",
};
