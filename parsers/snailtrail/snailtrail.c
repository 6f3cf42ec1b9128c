/* SnailTrail's traces: bare MessagePack integers, seven to a record. A record's number is its line.
 */
#include <inttypes.h>
#include <msgpack.h>
#include <stdio.h>

#include "base/clock.h"
#include "parsers/common/tracer/tracer.h"
#include "parsers/snailtrail/snailtrail.h"

enum {
    TIME,
    WORKER,
    ACTIVITY,
    EVENT,
    CORRELATOR,
    REMOTE,
    OPERATOR,
    FIELDS
};
enum {
    EVENT_START = 1,
    EVENT_END,
    EVENT_SENT,
    EVENT_RECEIVED,
    EVENT_BOGUS
};

#define ACTIVITY_TYPES 13
#define RECORDS_SNIFFED 8

static const char *const activity_types[ACTIVITY_TYPES] = {
    "Input",         "Buffer",          "Scheduling",     "Processing",     "BarrierProcessing",
    "Serialization", "Deserialization", "FaultTolerance", "ControlMessage", "DataMessage",
    "Unknown",       "Waiting",         "BusyWaiting"};

typedef enum {
    READ_WHOLE,
    READ_CUT,
    READ_BAD
} ReadEnd;

static bool begins_integer(uint8_t byte)
{
    return byte <= 0x7f || byte >= 0xe0 || (byte >= 0xcc && byte <= 0xd3);
}

/* Takes an integer off `rest`, if that starts with a whole one. */
static ReadEnd read_integer(Span *rest, int64_t *number)
{
    const size_t longest_integer = 9;
    size_t offered = rest->length < longest_integer ? rest->length : longest_integer, used = 0;
    msgpack_unpacked value;

    if (span_is_empty(*rest))
        return READ_CUT;
    /* The library would first make room for an array or a map, however long it claims to be. */
    if (!begins_integer((uint8_t)rest->data[0]))
        return READ_BAD;
    msgpack_unpacked_init(&value);

    msgpack_unpack_return status = msgpack_unpack_next(&value, rest->data, offered, &used);
    bool is_integer =
        status == MSGPACK_UNPACK_SUCCESS && (value.data.type == MSGPACK_OBJECT_POSITIVE_INTEGER ||
                                             value.data.type == MSGPACK_OBJECT_NEGATIVE_INTEGER);
    *number = value.data.via.i64;
    msgpack_unpacked_destroy(&value);
    if (!is_integer)
        return status == MSGPACK_UNPACK_CONTINUE && offered < longest_integer ? READ_CUT : READ_BAD;
    *rest = span_from(*rest, used);
    return READ_WHOLE;
}

/* Takes a record off `rest`, unless it is cut short. At a bad byte, `rest` starts there. */
static ReadEnd read_record(Span *rest, int64_t fields[FIELDS])
{
    Span unread = *rest;
    ReadEnd end = READ_WHOLE;

    for (int i = 0; i < FIELDS && end == READ_WHOLE; i++)
        end = read_integer(&unread, &fields[i]);
    if (end != READ_CUT)
        *rest = unread;
    return end;
}

static bool has_known_types(const int64_t fields[FIELDS])
{
    return fields[ACTIVITY] >= 1 && fields[ACTIVITY] <= ACTIVITY_TYPES &&
           fields[EVENT] >= EVENT_START && fields[EVENT] <= EVENT_BOGUS;
}

/* It has no magic number, but no text has two control characters at every seventh place. */
static bool wants(Span name, Span head)
{
    int64_t fields[FIELDS];
    int read = 0, known = 0;

    for (; read < RECORDS_SNIFFED && read_record(&head, fields) == READ_WHOLE; read++)
        known += has_known_types(fields);
    return known >= (span_contains(name, ".msgpack") ? 1 : 2) && 4 * known >= 3 * read;
}

static void find(Folder *folder)
{
    folder_add_lone_files(folder, &snailtrail_parser, NULL);
}

typedef struct {
    const char *domain;
    Ident known[1024];
} Numbering;

typedef struct {
    Tracer tracer;
    const SourceFile *file;
    Numbering workers, operators;
    Place place;
    Ident types[ACTIVITY_TYPES];
    Buffer digits;
    Span rest; /* the bytes that are no whole record */
    ReadEnd end;
} Reading;

static Ident numbered(Reading *reading, Numbering *numbering, int64_t number)
{
    bool is_small = number >= 0 && number < (int64_t)LENGTH(numbering->known);

    if (is_small && numbering->known[number] != 0)
        return numbering->known[number];

    Ident ident = sink_numbered(reading->tracer.sink, numbering->domain, number);
    if (is_small)
        numbering->known[number] = ident;
    return ident;
}

static void reject(Reading *reading, const char *reason, const int64_t *fields)
{
    reading->digits.length = 0;
    for (int i = 0; fields != NULL && i < FIELDS; i++)
        buffer_printf(&reading->digits, "%s%" PRId64, i ? " " : "", fields[i]);
    sink_reject_line(reading->tracer.sink, reading->file,
                     (Line){buffer_span(&reading->digits), reading->place.line}, reason);
}

static void add_record(Reading *reading, const int64_t fields[FIELDS])
{
    static const RecordType types[] = {
        [EVENT_START] = RECORD_START, RECORD_END, RECORD_SEND, RECORD_RECEIVE};

    if (!has_known_types(fields) || fields[TIME] < -LATEST_INSTANT ||
        fields[TIME] > LATEST_INSTANT) {
        reject(reading,
               has_known_types(fields) ? "time out of range" : "record with an unknown type",
               fields);
        return;
    }
    if (fields[EVENT] == EVENT_BOGUS)
        return;

    Record record = {types[fields[EVENT]],
                     numbered(reading, &reading->workers, fields[WORKER]),
                     fields[TIME],
                     .key = fields[CORRELATOR],
                     .name = reading->types[fields[ACTIVITY] - 1],
                     .place = reading->place};
    Lane remote = fields[REMOTE] == -1 ? 0 : numbered(reading, &reading->workers, fields[REMOTE]);

    if (record.type == RECORD_SEND) {
        record.scope = record.lane;
        record.receiver = remote;
    } else if (record.type == RECORD_RECEIVE) {
        record.scope = remote;
    } else if (fields[OPERATOR] != -1) {
        record.group = numbered(reading, &reading->operators, fields[OPERATOR]);
    }
    tracer_add(&reading->tracer, record);
}

static void *start(const ParseOptions *options, Sink *sink)
{
    Reading *reading = xcalloc(1, sizeof(*reading));

    *reading = (Reading){{sink, "snailtrail", .overlaps = true, .is_whole_run = true,
                          .drafting.restarts = options->restarts},
                         .workers = {"worker"},
                         .operators = {"operator"},
                         .place.line = 1,
                         .end = READ_CUT};
    tracer_start(&reading->tracer);
    for (int i = 0; i < ACTIVITY_TYPES; i++)
        reading->types[i] = sink_ident(sink, "activity", span_of(activity_types[i]));
    return reading;
}

static void read_records(Reading *reading, const SourceFile *file)
{
    Sink *sink = reading->tracer.sink;
    int64_t fields[FIELDS];

    reading->file = reading->tracer.rejects_in = file;
    reading->place = sink_place_in(sink, file, reading->place.line);
    sink_open(sink, file);
    while (reading->end == READ_CUT && sink_more_bytes(sink, &reading->rest)) {
        for (; (reading->end = read_record(&reading->rest, fields)) == READ_WHOLE;
             reading->place.line++)
            add_record(reading, fields);
    }
}

static void check_end(Reading *reading)
{
    char reason[128];

    if (span_is_empty(reading->rest))
        return;
    snprintf(reason, sizeof(reason),
             "byte 0x%02x does not begin an integer, so nothing after it can be read",
             (uint8_t)reading->rest.data[0]);
    reject(reading, reading->end == READ_BAD ? reason : "cut-off last record", NULL);
    sink_setting(reading->tracer.sink, "log_stops_short", span_of("1"));
}

static void finish(void *state)
{
    Reading *reading = state;

    tracer_finish(&reading->tracer);
    sink_setting(reading->tracer.sink, "has_all_messages", span_of("1"));
    buffer_free(&reading->digits);
    free(reading);
}

static void parse(const Source *source, const ParseOptions *options, Sink *sink)
{
    Reading *reading = start(options, sink);

    read_records(reading, source->files.items);
    check_end(reading);
    finish(reading);
}

static bool is_any_trace(const Source *source)
{
    (void)source;
    return true;
}

static void read_on(void *state, const Source *source)
{
    Reading *reading = state;

    read_records(reading, source->files.items);
    tracer_emit_so_far(&reading->tracer);
    check_end(reading);
    sink_setting(reading->tracer.sink, "has_all_messages", span_of("1"));
}

const Parser snailtrail_parser = {
    "snailtrail",
    "SnailTrail's MessagePack traces",
    wants,
    find,
    parse,
    .resuming = &(Resuming){is_any_trace, start, read_on, finish},
    .reads_pipes = true,
    .known_by = "records of seven MessagePack integers, with known types of activity and event",
};
