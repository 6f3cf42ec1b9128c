/* TAU's ADIOS2 streams: three tables of numbers, whose ids are explained by attributes. */
#include "base/clock.h"
#include "base/files.h"
#include "parsers/tau/bpls.h"
#include "parsers/tau/tau.h"

/* The columns. The time is the last of each table. */
enum {
    PROGRAM,
    RANK,
    THREAD,
    TYPE,
    COUNTER = TYPE,
    TIMER,
    VALUE = TIMER,
    TAG = TIMER,
    PARTNER,
    BYTES,
    MOST_COLUMNS = 8,
};

typedef enum {
    NAMES_TIMER,
    NAMES_COUNTER,
    NAMES_TYPE,
    NAMES_PROGRAM,
    NAMES_COUNT,
} Names;

typedef struct {
    const char *name, *width;
    bool is_there, has_row;
    Bpls bpls;
    double row[MOST_COLUMNS]; /* which holds microseconds exactly, and a counter of any size */
    int32_t rows;
} Table;

typedef struct {
    Tau *tau;
    const SourceFile *file;
    Dict keys; /* of a sort of name, and an id */
    ARRAY(Ident) names;
    Strings metadata; /* "RANK:THREAD:KEY", and its value, in turn */
    Table events, counters, messages;
} Stream;

static Ident named(const Stream *stream, Names names, double id)
{
    double key[] = {names, id};
    int32_t number = dict_find(&stream->keys, DICT_KEY(key));

    return number ? stream->names.items[number - 1] : 0;
}

static void add_attribute(Stream *stream, Span name, Span value)
{
    static const char *const sorts[NAMES_COUNT][2] = {{"timer ", "function"},
                                                      {"counter ", "counter"},
                                                      {"event_type ", "type"},
                                                      {"program_name ", "program"}};
    double key[2];
    bool added = false;

    if (span_skip(&name, "MetaData:")) {
        array_push(&stream->metadata, xstrndup(name.data, name.length));
        array_push(&stream->metadata, xstrndup(value.data, value.length));
    }
    for (Names names = 0; names < NAMES_COUNT && !added; names++) {
        key[0] = names;
        if (span_skip(&name, sorts[names][0]) && span_to_double(name, &key[1]))
            dict_add(&stream->keys, DICT_KEY(key), &added);
        if (added)
            array_push(&stream->names,
                       sink_ident(stream->tau->sink, sorts[names][1], span_trim(value)));
    }
}

/* Older files put the program before the rank. A newer one has one program. */
static void add_metadata(Stream *stream, Span key, Span value)
{
    int64_t numbers[3];
    size_t count = 0;
    Ident program = 0;

    for (Span rest = key, part;
         count < 3 && span_split(&rest, ':', &part) && span_to_int(part, &numbers[count]);
         key = rest)
        count++;
    for (size_t i = 0; i < stream->keys.keys.count; i++) {
        double own[2];

        memcpy(own, stream->keys.keys.items[i].data, sizeof(own));
        if (own[0] == NAMES_PROGRAM && (count < 3 || own[1] == (double)numbers[0]))
            program = stream->names.items[i];
    }
    if (count >= 2)
        tau_add_metadata(stream->tau, (TauThread){program, (int32_t)numbers[count - 2]}, key,
                         value);
}

/* A line is `TYPE  NAME  attr   = "VALUE"`, or `TYPE  NAME  SHAPE` for a table. */
static bool read_listing(Stream *stream, const char *path, Error *error)
{
    Table *tables[] = {&stream->events, &stream->counters, &stream->messages};
    Bpls bpls;

    if (!bpls_start(&bpls, (const char *[]){"-la", path, NULL}, error))
        return false;
    for (Line line; reader_next_line(bpls.output, &line);) {
        Span rest = line.text, type = span_next_word(&rest), value = rest;

        if (span_equals(type, "string") && span_skip_past(&value, " attr   = ")) {
            rest.length -= value.length + strlen(" attr   = ");
            add_attribute(stream, span_trim(rest), span_unquoted(value));
            continue;
        }

        Span name = span_next_word(&rest);
        for (size_t i = 0; i < LENGTH(tables); i++)
            tables[i]->is_there |= span_equals(name, tables[i]->name);
    }
    for (size_t i = 0; i + 1 < stream->metadata.count; i += 2)
        add_metadata(stream, span_of(stream->metadata.items[i]),
                     span_of(stream->metadata.items[i + 1]));
    return bpls_finish(&bpls, error);
}

static int columns_of(const Table *table)
{
    return *table->width - '0';
}

static void reject(const Stream *stream, const Table *table, Span text, const char *why)
{
    char *reason = xasprintf("%s: %s", table->name, why);

    sink_reject_line(stream->tau->sink, stream->file, (Line){text, table->rows}, reason);
    free(reason);
}

static bool read_row(Table *table, Span text)
{
    int64_t whole;

    for (int i = 0; i < columns_of(table); i++) {
        Span word = span_next_word(&text);

        if (span_to_int(word, &whole))
            table->row[i] = (double)whole;
        else if (!span_to_double(word, &table->row[i]))
            return false;
    }

    double time_us = table->row[columns_of(table) - 1];
    return time_us >= 0 && time_us * 1000 < (double)LATEST_INSTANT;
}

static void advance(const Stream *stream, Table *table)
{
    table->has_row = false;
    for (Line line; !table->has_row && reader_next_line(table->bpls.output, &line);) {
        if (span_is_empty(span_trim(line.text)) || line.text.data[0] == ';')
            continue;
        table->rows++;
        table->has_row = read_row(table, line.text);
        if (!table->has_row)
            reject(stream, table, line.text, "expected numbers that end with a time");
    }
}

static int32_t small(double number)
{
    return number >= 0 && number < INT32_MAX - 1 ? (int32_t)number : -1;
}

static void add_row(Stream *stream, const Table *table)
{
    Tau *tau = stream->tau;
    const double *row = table->row;
    TauThread thread = {named(stream, NAMES_PROGRAM, row[PROGRAM]), small(row[RANK]), 0,
                        small(row[THREAD])};
    bool is_counter = table == &stream->counters;
    Ident what = named(stream, is_counter ? NAMES_COUNTER : NAMES_TYPE, row[TYPE]);
    Record record = {.lane = tau_lane(tau, thread),
                     .time_ns = (int64_t)row[columns_of(table) - 1] * MICROSECOND,
                     .name =
                         table == &stream->events ? named(stream, NAMES_TIMER, row[TIMER]) : what,
                     .place = sink_place(tau->sink)};

    if (what == 0 || record.name == 0) {
        reject(stream, table, (Span){0}, "an id that no attribute names");
        return;
    }

    Span word = sink_ident_value(tau->sink, what);
    record.place.line = table->rows;
    if (table == &stream->messages) {
        record.type = span_equals(word, "SEND") ? RECORD_SEND : RECORD_RECEIVE;
        record.partner = later(0, small(row[PARTNER])) + 1;
        record.tag = small(row[TAG]);
        record.bytes = fabs(row[BYTES]) < 1e18 ? (int64_t)row[BYTES] : 0;
        tracer_add_mpi(&tau->tracer, record, thread.program, thread.rank);
    } else if (!is_counter) {
        record.type = span_equals(word, "ENTRY") ? RECORD_START : RECORD_END;
        tracer_add(&tau->tracer, record);
    } else if (!tau_take_metadata(tau, thread, word)) {
        record.type = RECORD_COUNTER;
        record.value = row[VALUE];
        tracer_add(&tau->tracer, record);
    }
}

/* The tables are read side by side, so that a call's counters and messages come near it. */
static bool read_tables(Stream *stream, const char *path, Error *error)
{
    Table *tables[] = {&stream->events, &stream->counters, &stream->messages};
    bool ok = true;

    for (size_t i = 0; i < LENGTH(tables) && ok; i++) {
        const char *arguments[] = {"-dD",           "-y", "-n", tables[i]->width, path,
                                   tables[i]->name, NULL};

        if (tables[i]->is_there && (ok = bpls_start(&tables[i]->bpls, arguments, error)))
            advance(stream, tables[i]);
    }
    while (ok && !sink_has_failed(stream->tau->sink)) {
        Table *next = NULL;

        for (size_t i = 0; i < LENGTH(tables); i++) {
            if (tables[i]->has_row && (next == NULL || tables[i]->row[columns_of(tables[i]) - 1] <
                                                           next->row[columns_of(next) - 1]))
                next = tables[i];
        }
        if (next == NULL)
            break;
        add_row(stream, next);
        advance(stream, next);
    }
    for (size_t i = 0; i < LENGTH(tables); i++) {
        if (tables[i]->bpls.output != NULL)
            ok = bpls_finish(&tables[i]->bpls, ok ? error : &(Error){0}) && ok;
    }
    return ok;
}

void tau_read_streams(Tau *tau, const Source *source)
{
    array_each(file, &source->files) {
        if (file->role != TAU_STREAM || sink_has_failed(tau->sink))
            continue;

        Stream stream = {tau, file, .events = {"event_timestamps", "6"},
                         .counters = {"counter_values", "6"}, .messages = {"comm_timestamps", "8"}};
        char *given = span_ends_with(span_of(file->path), "/md.idx") ? path_parent(file->path)
                                                                     : xstrdup(file->path);
        char *path = path_absolute(given);
        Error error;

        sink_open(tau->sink, file);
        if (!read_listing(&stream, path, &error) || !read_tables(&stream, path, &error))
            sink_fail(tau->sink, &error);
        dict_free(&stream.keys);
        free(stream.names.items);
        strings_free(&stream.metadata);
        free(given);
        free(path);
    }
}
