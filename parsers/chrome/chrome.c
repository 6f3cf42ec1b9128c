#include <inttypes.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/json_writer.h"
#include "parsers/chrome/async.h"
#include "parsers/chrome/chrome.h"
#include "parsers/chrome/dialects.h"
#include "parsers/chrome/tensorflow_ops.h"
#include "parsers/common/json_list.h"
#include "parsers/common/tracer/ranks.h"

#define LIST_KEY "traceEvents"

static bool has_events(Span start)
{
    if (span_starts_with(json_visible(start), "{"))
        return span_contains(start, "\"" LIST_KEY "\"");
    return span_starts_with(json_visible(start), "[") && span_contains(start, "\"ph\"") &&
           (span_contains(start, "\"ts\"") || span_contains(start, "\"pid\""));
}

/* Other members may fill the head, as PyTorch's list of devices does. */
static bool wants(Span name, Span head)
{
    return has_events(head) ||
           (span_contains(name, ".json") && span_starts_with(json_visible(head), "{") &&
            head.length > READER_HEAD_SIZE / 2);
}

static bool feeds(Span name, Span head, int *role)
{
    *role = 0;
    return wants(name, head);
}

static void find(Folder *folder)
{
    size_t first = folder->sources.count;

    folder_add_lone_files(folder, &chrome_parser, has_events);
    ranks_merge(folder, first, chrome_survey);
}

typedef struct {
    Tracer tracer;
    Lanes lanes;
    Ops ops;
    Async *async;
    ARRAY(Record) calls; /* that are written as async events, and have not ended yet */
    JsonReader *json;
    JsonList list; /* of a parse that is resumed */
    const SourceFile *file;
    Place place;
    Span rank; /* of the file, if the run has several */
    Buffer scratch, pid;
    int64_t unused[128]; /* events by their phase, that are valid and mean nothing here */
    bool has_flows_of_ops;
} Reading;

static void reject(Reading *reading, const Json *event, const char *reason)
{
    Buffer *text = &reading->scratch;

    text->length = 0;
    json_each(member, event) {
        if (member->type < JSON_ARRAY)
            buffer_printf(text, "%s%.*s=%.*s", text->length ? " " : "", SPAN_ARGS(member->key),
                          SPAN_ARGS(member->text));
    }
    sink_reject_line(reading->tracer.sink, reading->file,
                     (Line){buffer_span(text), reading->place.line}, reason);
}

static Ident ident_if_any(Reading *reading, const char *domain, Span value)
{
    return span_is_empty(value) ? 0 : sink_ident(reading->tracer.sink, domain, value);
}

/* Ranks on different hosts may have the same pid. */
static Span pid_of(Reading *reading, const Json *event)
{
    if (span_is_empty(reading->rank))
        return json_text(event, "pid");
    reading->pid.length = 0;
    buffer_add_span(&reading->pid, reading->rank);
    buffer_add_char(&reading->pid, ':');
    buffer_add_span(&reading->pid, json_text(event, "pid"));
    if (span_is_empty(lanes_process(&reading->lanes, buffer_span(&reading->pid))->rank))
        lanes_rank_process(&reading->lanes, buffer_span(&reading->pid), reading->rank, 0);
    return buffer_span(&reading->pid);
}

static Lane lane_of(Reading *reading, const Json *event)
{
    return lanes_thread(&reading->lanes, pid_of(reading, event), json_text(event, "tid"));
}

static void add_metadata(Reading *reading, const Json *event)
{
    Span what = json_text(event, "name"), name = json_text(json_member(event, "args"), "name");

    if (span_equals(what, "process_name")) {
        reading->has_flows_of_ops |= span_drop(&name, " Compute");
        lanes_name_process(&reading->lanes, pid_of(reading, event), name);
    } else if (span_equals(what, "thread_name")) {
        lanes_name_thread(&reading->lanes, pid_of(reading, event), json_text(event, "tid"), name);
    }
}

static void add_argument(Reading *reading, const Json *value)
{
    Buffer *text = &reading->scratch;

    text->length = 0;
    if (value->type >= JSON_ARRAY) {
        JsonWriter *writer = json_writer_new(text);

        json_put_value(writer, NULL, value);
        json_writer_free(writer);
    }
    if (value->type != JSON_NULL)
        arguments_add(&reading->tracer.arguments, value->key,
                      text->length ? buffer_span(text) : value->text, value->type == JSON_NUMBER);
}

/* A trace that keeps only its anomalies keeps no arguments. */
static int64_t arguments_of(Reading *reading, const Json *event)
{
    const Json *arguments = json_member(event, "args");

    if (reading->tracer.screen != NULL || arguments == NULL || arguments->type != JSON_OBJECT)
        return 0;
    json_each(value, arguments)
        add_argument(reading, value);
    return arguments_close(&reading->tracer.arguments);
}

static int64_t key_of(const Reading *reading, const Span *parts, size_t count)
{
    uint64_t hash = span_is_empty(reading->rank) ? 0 : hash_bytes(reading->rank);

    for (size_t i = 0; i < count; i++)
        hash = 31 * hash + hash_bytes(parts[i]);
    return (int64_t)(hash >> 1);
}

/* What the steps of one flow, or of one async event, have in common. */
static int64_t key_of_event(const Reading *reading, const Json *event)
{
    const Json *scoped = json_member(event, "id2");
    Span local = json_text(scoped, "local");
    Span parts[] = {json_text(event, "cat"),
                    json_text(event, "name"),
                    json_text(event, "scope"),
                    json_text(scoped ? scoped : event, scoped ? "global" : "id"),
                    local,
                    span_is_empty(local) ? local : json_text(event, "pid")};

    return key_of(reading, parts, LENGTH(parts));
}

static void add_half(Reading *reading, Record record, RecordType type, int64_t key)
{
    record.type = type;
    record.key = key;
    record.scope = 0;
    record.arguments = 0;
    tracer_add(&reading->tracer, record);
}

static void add_flow(Reading *reading, const Json *event, Record record, char phase)
{
    /* TensorFlow draws only some inputs as flows. All of them are in its ops. */
    if (reading->has_flows_of_ops && span_equals(json_text(event, "cat"), "DataFlow"))
        return;
    record.lane = lane_of(reading, event);
    add_half(reading, record,
             phase == 's'   ? RECORD_SEND
             : phase == 't' ? RECORD_RELAY
                            : RECORD_RECEIVE,
             key_of_event(reading, event));
}

static void add_activity(Reading *reading, const Json *event, Record record)
{
    Span bound = json_text(event, "bind_id");
    bool flows_in = !span_is_empty(bound) && span_equals(json_text(event, "flow_in"), "true");
    bool flows_out = !span_is_empty(bound) && span_equals(json_text(event, "flow_out"), "true");

    record.lane = lane_of(reading, event);
    if (record.type == RECORD_SLICE && ops_is_op(event))
        ops_add(&reading->ops, &reading->tracer, event, &record);
    tracer_add(&reading->tracer, record);
    if (flows_in || flows_out)
        add_half(reading, record,
                 !flows_in   ? RECORD_SEND
                 : flows_out ? RECORD_RELAY
                             : RECORD_RECEIVE,
                 key_of(reading, &bound, 1));
}

/* One that has no duration was still running when the trace was written. */
static void add_slice(Reading *reading, const Json *event, Record record)
{
    record.dur_ns = json_scaled(event, "dur", 3);
    record.type = json_member(event, "dur") ? RECORD_SLICE : RECORD_START;
    if (record.type == RECORD_SLICE &&
        (record.dur_ns < 0 || record.dur_ns > LATEST_INSTANT - later(0, record.time_ns)))
        reject(reading, event, "dur is not a duration");
    else if (record.type == RECORD_SLICE && dialect_is_summary(event))
        async_add_summary(reading->async, record);
    else
        add_activity(reading, event, record);
}

/* Such calls come in the order of their ends, so each is made a slice before any is sorted. */
static void add_async_call(Reading *reading, const Json *event, Record record)
{
    if (record.type == RECORD_START) {
        array_push(&reading->calls, record);
    } else if (reading->calls.count == 0 || record.time_ns < array_last(&reading->calls)->time_ns) {
        reject(reading, event, "an end without a start");
    } else {
        Record slice = reading->calls.items[--reading->calls.count];

        slice.type = RECORD_SLICE;
        slice.dur_ns = record.time_ns - slice.time_ns;
        add_activity(reading, event, slice);
    }
}

static void add_async(Reading *reading, const Json *event, Record record, bool is_start)
{
    record.type = is_start ? RECORD_START : RECORD_END;
    if (dialect_is_call(event)) {
        add_async_call(reading, event, record);
    } else if (reading->tracer.screen == NULL) {
        record.key = key_of_event(reading, event);
        async_add(reading->async, record);
    }
}

/* A counter is its process's, and has a series for each of its args. An id is part of its name. */
static void add_counters(Reading *reading, const Json *event, Record record)
{
    Buffer *name = &reading->scratch;
    Span id = json_text(event, "id");

    record.type = RECORD_COUNTER;
    record.group = ident_if_any(reading, "process", pid_of(reading, event));
    json_each(series, json_member(event, "args")) {
        name->length = 0;
        buffer_add_span(name, json_text(event, "name"));
        if (!span_is_empty(id))
            buffer_printf(name, "[%.*s]", SPAN_ARGS(id));
        buffer_printf(name, ".%.*s", SPAN_ARGS(series->key));
        record.name = sink_ident(reading->tracer.sink, "counter", buffer_span(name));
        if (span_to_double(series->text, &record.value) && isfinite(record.value))
            tracer_add(&reading->tracer, record);
        else
            reject(reading, event, "a counter's value is not a number");
    }
}

static void add_timed(Reading *reading, const Json *event, char phase)
{
    Record record = {.time_ns = json_scaled(event, "ts", 3), .place = reading->place};
    Span scope = json_text(event, "s");

    if (record.time_ns < -LATEST_INSTANT || record.time_ns > LATEST_INSTANT) {
        reject(reading, event, "ts is missing or is not a time");
        return;
    }
    record.name = ident_if_any(reading, "function", json_text(event, "name"));
    if (phase == 'C') {
        add_counters(reading, event, record);
        return;
    }
    if (strchr("stf", phase) != NULL) {
        add_flow(reading, event, record, phase);
        return;
    }
    record.arguments = arguments_of(reading, event);
    if (strchr("iInTp", phase) != NULL) {
        bool is_threads =
            strchr("iI", phase) && !span_equals(scope, "g") && !span_equals(scope, "p");

        record.type = RECORD_MARK;
        record.lane = is_threads ? lane_of(reading, event) : 0;
        tracer_add(&reading->tracer, record);
        return;
    }
    record.group = ident_if_any(reading, "operator", json_text(event, "cat"));
    if (phase == 'X') {
        add_slice(reading, event, record);
    } else if (phase == 'B' || phase == 'E') {
        record.type = phase == 'B' ? RECORD_START : RECORD_END;
        add_activity(reading, event, record);
    } else {
        add_async(reading, event, record, phase == 'b' || phase == 'S');
    }
}

static void add_event(void *context, const Json *event)
{
    Reading *reading = context;
    Span word = json_text(event, "ph");
    char phase = word.length == 1 && word.data[0] != '\0' ? word.data[0] : '?';

    reading->place.line = json_line(reading->json);
    if (phase == 'M')
        add_metadata(reading, event);
    else if (strchr("XBECiIstfbenSTpF", phase) != NULL)
        add_timed(reading, event, phase);
    else if (strchr("NODPvVRc()=", phase) != NULL)
        reading->unused[(uint8_t)phase]++;
    else if (event->type == JSON_OBJECT && event->size == 1)
        reading->unused[0]++;
    else
        reject(reading, event, "an event with no phase, or an unknown one");
}

static void add_member(void *context, const Json *member)
{
    Reading *reading = context;
    int64_t base_ns;

    if (span_equals(member->key, "baseTimeNanoseconds") && span_to_int(member->text, &base_ns) &&
        base_ns >= 0 && base_ns <= LATEST_INSTANT)
        reading->tracer.offset_ns = base_ns;
}

static void tell_unused(Reading *reading)
{
    Buffer *list = &reading->scratch;

    list->length = 0;
    for (size_t phase = 0; phase < LENGTH(reading->unused); phase++) {
        if (reading->unused[phase] > 0)
            buffer_printf(list, "%s%" PRId64 " %s%.*s", list->length ? ", " : "",
                          reading->unused[phase], phase ? "of phase " : "empty", phase ? 1 : 0,
                          &(char){(char)phase});
    }
    if (list->length > 0)
        sink_note(reading->tracer.sink, "unused",
                  "events that are no thread's activity are left out: %s", buffer_text(list));
}

static Ending ending_at(JsonPlace place)
{
    return place == JSON_ENDED ? END_SEEN : place == JSON_IN_BARE_LIST ? END_UNMARKED : END_AWAITED;
}

static bool awaits_more(void *context, int64_t still_ns)
{
    Reading *reading = context;

    reading->tracer.ending = ending_at(json_place(reading->json));
    return tracer_awaits_more(&reading->tracer, still_ns);
}

static void read_file(Reading *reading, const SourceFile *file)
{
    Tracer *tracer = &reading->tracer;

    reading->file = file;
    reading->place = sink_place_in(tracer->sink, file, 0);
    json_list_read(tracer->sink, file, reading->json,
                   (JsonVisitor){LIST_KEY, reading, add_event, add_member});

    Ending own = ending_at(json_place(reading->json));
    if (tracer->ending == END_SEEN || own == END_AWAITED || tracer->feed != NULL)
        tracer->ending = own;
}

static void *start(const ParseOptions *options, Sink *sink)
{
    Reading *reading = xcalloc(1, sizeof(*reading));

    *reading = (Reading){
        {sink, "chrome", .is_whole_run = true, .lanes = &reading->lanes, .screen = options->screen,
         .feed = options->feed, .order = options->sorts_first ? ORDER_ANY : ORDER_HOPED,
         .renames_ends = true, .ending = END_SEEN, .drafting.restarts = options->restarts},
        .json = json_reader_new()};
    tracer_start(&reading->tracer);
    reading->async = async_new(&reading->tracer);
    return reading;
}

/* Some writers give a base, and then count from 1970 all the same. */
static void settle_base(Reading *reading)
{
    if (tracer_counts_from_1970(&reading->tracer))
        reading->tracer.offset_ns = 0;
}

static void finish(void *state)
{
    Reading *reading = state;

    ops_finish(&reading->ops, &reading->lanes, &reading->tracer);
    settle_base(reading);
    async_finish(reading->async);
    tracer_finish(&reading->tracer);
    tell_unused(reading);
    json_reader_free(reading->json);
    json_list_free(&reading->list);
    buffer_free(&reading->scratch);
    buffer_free(&reading->pid);
    free(reading->calls.items);
    free(reading);
}

static void parse(const Source *source, const ParseOptions *options, Sink *sink)
{
    Reading *reading = start(options, sink);

    reading->tracer.is_piped = source->is_piped;
    if (source->is_piped || options->feed != NULL)
        reading->tracer.order = ORDER_PIPED;
    if (options->feed != NULL) {
        reading->rank = options->feed->rank;
        sink_tail(sink, (Tail){reading, awaits_more});
    }
    array_each(file, &source->files) {
        if (source->files.count > 1)
            reading->rank = rank_in(span_of(file->name));
        read_file(reading, file);
    }
    finish(reading);
}

static bool is_one_file(const Source *source)
{
    return source->files.count == 1;
}

static void read_on(void *state, const Source *source)
{
    Reading *reading = state;
    Sink *sink = reading->tracer.sink;

    reading->file = source->files.items;
    reading->place = sink_place_in(sink, reading->file, 0);
    if (!reading->list.has_begun)
        json_start(reading->json, (JsonVisitor){LIST_KEY, reading, add_event, add_member});
    json_list_read_on(sink, reading->file, reading->json, &reading->list);
    /* These are paired only at the end. */
    if (reading->ops.uses.count > 0 || !async_is_empty(reading->async))
        sink_start_over(sink);
    reading->tracer.ending = ending_at(json_place(reading->json));
    settle_base(reading);
    tracer_emit_so_far(&reading->tracer);
    json_list_check_end(sink, reading->file, reading->json);
    tell_unused(reading);
}

const Parser chrome_parser = {
    "chrome",
    "Chrome traces and TensorFlow timelines, in JSON",
    wants,
    find,
    parse,
    .feeds = feeds,
    .resuming = &(Resuming){is_one_file, start, read_on, finish},
    .has_calls = true,
    .reads_pipes = true,
    .known_by = "the member \"traceEvents\", or a list of events with \"ph\", in their first MiB",
};
