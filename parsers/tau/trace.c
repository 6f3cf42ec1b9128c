/* TAU's own traces: binary records in a .trc for each thread, named by an .edf for each node. */
#include <stdio.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "input/compression.h"
#include "parsers/tau/tau.h"

/* TAU writes the names just before the records that use them. */
#define LONGEST_WAIT_FOR_NAMES (5 * SECOND)

enum {
    EVENT_INIT = 60000,
    EVENT_CLOSE = 60003,
    EVENT_SEND = 60007,
    EVENT_RECEIVE,
};

typedef struct {
    int32_t event;
    uint16_t node, thread;
    int64_t parameter;
    uint64_t time_us;
} TauRecord;

typedef enum {
    MEANS_NOTHING,
    MEANS_CALL,
    MEANS_SAMPLE, /* written as three records: 0, the value, 0 */
    MEANS_READING,
    MEANS_METADATA,
} Meaning;

typedef struct {
    Meaning meaning;
    Ident name;
} Definition;

typedef struct {
    Tau *tau;
    const SourceFile *names_file;
    char *growing_names; /* the path of the .edf, if the trace is being fed */
    Dict ids;
    ARRAY(Definition) definitions;
    ARRAY(int) sample_parts; /* by lane: how many of a sample's records have come */
    Place place;
    bool is_swapped, is_closed, has_given_up_on_names;
} Reading;

static Definition define(Sink *sink, Span tag, Span name, Span kind)
{
    bool is_total = span_equals(tag, "1");

    if (span_equals(kind, "EntryExit"))
        return (Definition){MEANS_CALL, sink_ident(sink, "function", name)};
    if (!span_equals(kind, "TriggerValue") || span_starts_with(name, "[GROUP=M"))
        return (Definition){MEANS_NOTHING};
    if (span_contains(name, " | ") || span_ends_with(name, " |"))
        return (Definition){MEANS_METADATA, sink_ident(sink, "metadata", name)};
    return (Definition){is_total ? MEANS_READING : MEANS_SAMPLE,
                        sink_ident(sink, is_total ? "running_total" : "counter", name)};
}

/* A line is: id group tag "name" kind. False if it is something else. */
static bool add_name(Reading *reading, Span line)
{
    Span rest = span_trim(line), before;
    int64_t id;
    bool added;

    if (span_is_empty(rest) || rest.data[0] == '#' || span_contains(rest, "_trace_events"))
        return true;

    Span kind = span_last_word(&rest);
    rest = span_trim(rest);
    if (!span_drop(&rest, "\"") || !span_split(&rest, '"', &before) ||
        !span_to_int(span_next_word(&before), &id))
        return false;
    dict_add(&reading->ids, DICT_KEY(id), &added);
    if (added)
        array_push(&reading->definitions,
                   define(reading->tau->sink, span_last_word(&before), span_trim(rest), kind));
    return true;
}

static void read_names(Reading *reading, const SourceFile *file)
{
    Sink *sink = reading->tau->sink;

    reading->names_file = file;
    dict_free(&reading->ids);
    reading->definitions.count = 0;
    sink_open(sink, file);
    for (Line line; sink_next_line(sink, &line);) {
        if (!add_name(reading, line.text))
            sink_reject(sink, "expected an id, a group, a tag, a name in quotes and a kind");
    }
}

/* The file may be missing or half written. */
static void read_names_so_far(Reading *reading)
{
    Error ignored;
    Reader *reader = reader_open(reading->growing_names, &ignored);

    for (Line line; reader != NULL && reader_next_line(reader, &line);) {
        if (!line.is_unterminated || span_ends_with(line.text, "EntryExit") ||
            span_ends_with(line.text, "TriggerValue"))
            add_name(reading, line.text);
    }
    if (reader != NULL)
        reader_close(reader, &ignored);
}

/* The number of an event's definition, or 0. */
static int32_t definition_of(Reading *reading, int64_t id)
{
    int32_t number = dict_find(&reading->ids, DICT_KEY(id));

    if (number != 0 || reading->growing_names == NULL || reading->has_given_up_on_names)
        return number;

    int64_t since_ns = clock_monotonic(), idle_ns = reading->tau->tracer.feed->idle_ns;
    for (read_names_so_far(reading); (number = dict_find(&reading->ids, DICT_KEY(id))) == 0;
         read_names_so_far(reading)) {
        /* With no names at all, nothing could be read. */
        int64_t limit_ns = reading->definitions.count > 0 ? LONGEST_WAIT_FOR_NAMES : idle_ns;

        if (interrupted() || (limit_ns > 0 && clock_monotonic() - since_ns > limit_ns))
            break;
        clock_sleep(100 * MILLISECOND);
    }
    reading->has_given_up_on_names = number == 0;
    return number;
}

/* events.NODE.edf, or for a merged trace, the one of its own name. The caller frees it. */
static char *names_path(const char *trace)
{
    const char *slash = strrchr(trace, '/');
    Span own = span_of(slash ? slash + 1 : trace);
    int64_t numbers[3];

    if (tau_numbers_in(own, "tautrace.", numbers))
        return xasprintf("%.*sevents.%d.edf", (int)(own.data - trace), trace, (int)numbers[0]);
    return xasprintf("%.*s%.*s.edf", (int)(own.data - trace), trace, SPAN_ARGS(name_stem(own)));
}

static const SourceFile *names_for(const Source *source, const SourceFile *trace, Error *error)
{
    char *wanted = names_path(trace->name);
    const SourceFile *found = NULL;

    array_each(file, &source->files) {
        if (span_equals(name_without_compression(span_of(file->name)), wanted))
            found = file;
    }
    if (found == NULL)
        error_set(error, "%s needs %s, which names its events", trace->shown, wanted);
    free(wanted);
    return found;
}

static void add_message(Reading *reading, Record record, const TauRecord *raw)
{
    uint64_t bits = (uint64_t)raw->parameter;

    record.type = raw->event == EVENT_SEND ? RECORD_SEND : RECORD_RECEIVE;
    record.bytes = (int64_t)((bits & 0xFFFF) | (bits >> 32 & 0x3FF) << 16);
    record.tag = (int32_t)((bits >> 16 & 0xFF) | (bits >> 48 & 0xFF) << 8);
    record.partner = (int32_t)((bits >> 24 & 0xFF) | (bits >> 56) << 8) + 1;
    tracer_add_mpi(&reading->tau->tracer, record, 0, raw->node);
}

static void add_defined(Reading *reading, Record record, const TauRecord *raw, Meaning meaning)
{
    Tau *tau = reading->tau;

    array_reach(&reading->sample_parts, record.lane, 0);

    int *parts = &reading->sample_parts.items[record.lane];
    *parts = meaning == MEANS_SAMPLE ? *parts % 3 + 1 : 0;
    if (meaning == MEANS_METADATA) {
        tau_take_metadata(tau, (TauThread){.rank = raw->node},
                          sink_ident_value(tau->sink, record.name));
    } else if (meaning == MEANS_CALL) {
        record.type = raw->parameter > 0 ? RECORD_START : RECORD_END;
        tracer_add(&tau->tracer, record);
    } else if (meaning == MEANS_READING || *parts == 2) {
        record.type = RECORD_COUNTER;
        record.value = (double)raw->parameter;
        tracer_add(&tau->tracer, record);
    }
}

static void add_record(Reading *reading, TauRecord raw)
{
    Tau *tau = reading->tau;

    if (reading->is_swapped)
        raw = (TauRecord){(int32_t)__builtin_bswap32((uint32_t)raw.event),
                          __builtin_bswap16(raw.node), __builtin_bswap16(raw.thread),
                          (int64_t)__builtin_bswap64((uint64_t)raw.parameter),
                          __builtin_bswap64(raw.time_us)};
    reading->is_closed |= raw.event == EVENT_CLOSE;
    if (raw.event >= EVENT_INIT && raw.event < EVENT_SEND)
        return;

    int64_t id = raw.event;
    bool is_message = id == EVENT_SEND || id == EVENT_RECEIVE;
    int32_t number = is_message ? 0 : definition_of(reading, id);
    if ((number == 0 && !is_message) || raw.time_us > LATEST_INSTANT / MICROSECOND) {
        char reason[64];

        snprintf(reason, sizeof(reason),
                 number || is_message ? "event %d has a time out of range"
                                      : "event %d is not in the .edf",
                 raw.event);
        sink_reject_at(tau->sink, reading->place, reason);
        return;
    }

    Record record = {.lane = tau_lane(tau, (TauThread){0, raw.node, 0, raw.thread}),
                     .time_ns = (int64_t)raw.time_us * MICROSECOND,
                     .place = reading->place};
    if (is_message) {
        add_message(reading, record, &raw);
    } else {
        record.name = reading->definitions.items[number - 1].name;
        add_defined(reading, record, &raw, reading->definitions.items[number - 1].meaning);
    }
}

static void read_records(Reading *reading, const SourceFile *file)
{
    Sink *sink = reading->tau->sink;
    Span rest = {0};
    TauRecord raw;

    reading->place = sink_place_in(sink, file, 0);
    reading->is_closed = false;
    sink_open(sink, file);
    while (sink_more_bytes(sink, &rest)) {
        for (; rest.length >= sizeof(raw); rest = span_from(rest, sizeof(raw))) {
            memcpy(&raw, rest.data, sizeof(raw));
            if (reading->place.line == 0)
                reading->is_swapped = __builtin_bswap32((uint32_t)raw.event) == EVENT_INIT;
            reading->place.line += reading->place.line < INT32_MAX - 1;
            add_record(reading, raw);
        }
    }
    reading->place.line++;
    if (rest.length > 0)
        sink_reject_at(sink, reading->place, "cut-off last record");
    if (rest.length > 0 || !reading->is_closed)
        reading->tau->tracer.ending = END_AWAITED;
}

static bool awaits_more(void *context, int64_t still_ns)
{
    Reading *reading = context;

    reading->tau->tracer.ending = reading->is_closed ? END_SEEN : END_AWAITED;
    return tracer_awaits_more(&reading->tau->tracer, still_ns);
}

static void feed_records(Reading *reading, const SourceFile *file)
{
    reading->growing_names = names_path(file->path);
    sink_tail(reading->tau->sink, (Tail){reading, awaits_more});
    read_records(reading, file);
    free(reading->growing_names);
}

static void read_files(Reading *reading, const Source *source)
{
    Error error;

    array_each(file, &source->files) {
        const SourceFile *names = file->role == TAU_TRACE ? names_for(source, file, &error) : NULL;

        if (file->role == TAU_TRACE && names == NULL)
            sink_fail(reading->tau->sink, &error);
        if (names != NULL && names != reading->names_file)
            read_names(reading, names);
        if (names != NULL)
            read_records(reading, file);
    }
}

void tau_read_traces(Tau *tau, const Source *source)
{
    Reading reading = {tau};

    tau->tracer.ending = END_SEEN;
    if (tau->tracer.feed != NULL)
        feed_records(&reading, source->files.items);
    else
        read_files(&reading, source);
    dict_free(&reading.ids);
    free(reading.definitions.items);
    free(reading.sample_parts.items);
}
