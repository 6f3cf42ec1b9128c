/*
 * The XSpace that TensorFlow 2's profiler writes, a protocol buffer. A plane is a process and a
 * line is a thread. Each enum has the numbers of one message's fields.
 */
#include <inttypes.h>

#include "base/clock.h"
#include "input/compression.h"
#include "parsers/common/tracer/lanes.h"
#include "parsers/common/tracer/tracer.h"
#include "parsers/tensorflow/xplane.h"

#define LONGEST_NS (INT64_MAX / 1000) /* that picoseconds can count */

enum {
    SPACE_PLANE = 1,
    SPACE_HOST = 4
};
enum {
    PLANE_NAME = 2,
    PLANE_LINE,
    PLANE_EVENT_METADATA,
    PLANE_STAT_METADATA,
    PLANE_STAT
};
enum {
    LINE_ID = 1,
    LINE_NAME,
    LINE_START_NS,
    LINE_EVENT
};
enum {
    EVENT_METADATA = 1,
    EVENT_OFFSET_PS,
    EVENT_DURATION_PS,
    EVENT_OCCURRENCES = 5
};
enum {
    ENTRY_KEY = 1,
    ENTRY_VALUE
};
enum {
    METADATA_NAME = 2
};
enum {
    STAT_METADATA = 1,
    STAT_UNSIGNED = 3
};

typedef struct {
    uint64_t number;
    int64_t value;
    Span bytes;
    bool is_cut;
} Field;

typedef struct {
    Tracer tracer;
    Lanes lanes;
    Place place;
    Dict name_ids; /* of the current plane */
    ARRAY(Ident) names;
    Buffer ids[2];
    int64_t left_out;
} Reading;

static bool read_varint(Span *rest, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < rest->length && i < 10; i++) {
        *value |= (uint64_t)(rest->data[i] & 0x7f) << 7 * i;
        if ((rest->data[i] & 0x80) == 0) {
            *rest = span_from(*rest, i + 1);
            return true;
        }
    }
    return false;
}

/* False at the end, and where no field can be read, which is left in `rest`. */
static bool next_field(Span *rest, Field *field)
{
    enum {
        VARINT = 0,
        FIXED_64 = 1,
        SIZED = 2,
        FIXED_32 = 5
    };
    Span after = *rest;
    uint64_t tag, value = 0;

    if (!read_varint(&after, &tag))
        return false;

    uint64_t type = tag & 7;
    if (type == VARINT || type == SIZED ? !read_varint(&after, &value)
                                        : type != FIXED_64 && type != FIXED_32)
        return false;

    uint64_t size = type == SIZED ? value : type == FIXED_64 ? 8 : type == FIXED_32 ? 4 : 0;
    *field = (Field){tag >> 3,
                     (int64_t)value,
                     {after.data, size < after.length ? size : after.length},
                     size > after.length};
    *rest = span_from(after, field->bytes.length);
    return true;
}

/* Zeroed if there is none, which is what the format means by that. */
static Field field_of(Span message, uint64_t number)
{
    for (Field field; next_field(&message, &field);) {
        if (field.number == number)
            return field;
    }
    return (Field){0};
}

static int64_t profile_start(Span plane)
{
    int64_t id = -1;
    Field field;

    for (Span rest = plane; next_field(&rest, &field);) {
        if (field.number == PLANE_STAT_METADATA &&
            span_equals(field_of(field_of(field.bytes, ENTRY_VALUE).bytes, METADATA_NAME).bytes,
                        "profile_start_time"))
            id = field_of(field.bytes, ENTRY_KEY).value;
    }
    for (Span rest = plane; next_field(&rest, &field);) {
        if (field.number == PLANE_STAT && field_of(field.bytes, STAT_METADATA).value == id)
            return field_of(field.bytes, STAT_UNSIGNED).value;
    }
    return 0;
}

static void read_names(Reading *reading, Span plane)
{
    dict_free(&reading->name_ids);
    reading->names.count = 0;
    for (Field field; next_field(&plane, &field);) {
        int64_t id = field_of(field.bytes, ENTRY_KEY).value;
        bool added = false;

        if (field.number == PLANE_EVENT_METADATA)
            dict_add(&reading->name_ids, DICT_KEY(id), &added);
        if (added) {
            Span name = field_of(field_of(field.bytes, ENTRY_VALUE).bytes, METADATA_NAME).bytes;
            array_push(&reading->names, sink_ident(reading->tracer.sink, "function", name));
        }
    }
}

static void add_line(Reading *reading, Span pid, Span line)
{
    int64_t start_ns = field_of(line, LINE_START_NS).value;
    Buffer *tid = &reading->ids[1];

    tid->length = 0;
    buffer_add_int(tid, field_of(line, LINE_ID).value);
    lanes_name_thread(&reading->lanes, pid, buffer_span(tid), field_of(line, LINE_NAME).bytes);
    for (Field field; next_field(&line, &field);) {
        if (field.number != LINE_EVENT || field.is_cut)
            continue;

        int64_t id = field_of(field.bytes, EVENT_METADATA).value;
        int64_t offset_ps = field_of(field.bytes, EVENT_OFFSET_PS).value;
        int64_t dur_ps = field_of(field.bytes, EVENT_DURATION_PS).value;
        int32_t name = dict_find(&reading->name_ids, DICT_KEY(id));

        if (field_of(field.bytes, EVENT_OCCURRENCES).number != 0 || dur_ps < 0 ||
            start_ns < -LATEST_INSTANT / 2 || start_ns > LATEST_INSTANT - 2 * LONGEST_NS) {
            reading->left_out++;
            continue;
        }
        reading->place.line++;
        /* The end is rounded as a start is, so that what was nested stays so. */
        tracer_add(
            &reading->tracer,
            (Record){RECORD_SLICE, lanes_thread(&reading->lanes, pid, buffer_span(tid)),
                     start_ns + offset_ps / 1000,
                     .dur_ns = dur_ps / 1000 + later(0, offset_ps % 1000 + dur_ps % 1000) / 1000,
                     .name = name ? reading->names.items[name - 1] : 0, .place = reading->place});
    }
}

static void add_plane(Reading *reading, Span plane)
{
    Buffer *pid = &reading->ids[0];
    int64_t start_ns = profile_start(plane);

    pid->length = 0;
    buffer_add_int(pid, (int64_t)reading->lanes.processes.count);
    lanes_name_process(&reading->lanes, buffer_span(pid), field_of(plane, PLANE_NAME).bytes);
    if (start_ns > 0 && start_ns < LATEST_INSTANT)
        reading->tracer.offset_ns = start_ns;
    read_names(reading, plane);
    for (Field field; next_field(&plane, &field);) {
        if (field.number == PLANE_LINE)
            add_line(reading, buffer_span(pid), field.bytes);
    }
}

static void parse(const Source *source, const ParseOptions *options, Sink *sink)
{
    const SourceFile *file = source->files.items;
    Reading reading = {{sink, "xplane", .is_whole_run = true},
                       .place = sink_place_in(sink, file, 0)};
    Span space = {0};
    Field field = {0};

    (void)options;
    reading.tracer.lanes = &reading.lanes;
    reading.tracer.ending = END_SEEN;
    tracer_start(&reading.tracer);
    sink_open(sink, file);
    while (sink_more_bytes(sink, &space))
        continue;
    while (next_field(&space, &field)) {
        if (field.number == SPACE_PLANE)
            add_plane(&reading, field.bytes);
        else if (field.number == SPACE_HOST)
            sink_setting(sink, "host", field.bytes);
    }
    if (space.length > 0 || field.is_cut) {
        sink_reject_line(sink, file, (Line){.number = reading.place.line + 1},
                         "the profile is cut short or damaged here");
        sink_setting(sink, "log_stops_short", span_of("1"));
    }
    /* Older releases count each line's start from 1970. */
    if (tracer_counts_from_1970(&reading.tracer))
        reading.tracer.offset_ns = 0;
    tracer_finish(&reading.tracer);
    if (reading.left_out > 0)
        sink_note(sink, "unused", "%" PRId64 " events have no time of their own, and are left out",
                  reading.left_out);
    dict_free(&reading.name_ids);
    free(reading.names.items);
    buffer_free(&reading.ids[0]);
    buffer_free(&reading.ids[1]);
}

static bool wants(Span name, Span head)
{
    return span_ends_with(name_without_compression(name), "xplane.pb") && head.length > 0;
}

static void find(Folder *folder)
{
    folder_add_lone_files(folder, &xplane_parser, NULL);
}

const Parser xplane_parser = {
    "xplane", "TensorFlow's profiles, named *.xplane.pb",  wants, find,
    parse,    .known_by = "a name that ends in xplane.pb",
};
