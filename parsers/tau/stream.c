/* TAU's ADIOS2 streams: three tables of numbers, whose ids are explained by attributes. */
#include "base/clock.h"
#include "base/files.h"
#include "parsers/tau/adios2.h"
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
    Buffer step; /* its rows in this step */
    Span rest;
    bool has_row;
    double row[MOST_COLUMNS]; /* which holds microseconds exactly, and a counter of any size */
    int32_t rows;
} Table;

typedef struct {
    Tau *tau;
    const SourceFile *file;
    Ident log;
    Dict keys; /* of a sort of name, and an id */
    ARRAY(Ident) names;
    Strings metadata; /* "RANK:THREAD:KEY", and its value, in turn */
    Table tables[ADIOS_TABLES];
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

static size_t columns_of(const Stream *stream, const Table *table)
{
    return adios_tables[table - stream->tables].columns;
}

static double time_us_of(const Stream *stream, const Table *table)
{
    return table->row[columns_of(stream, table) - 1];
}

static void reject(const Stream *stream, const Table *table, const char *why)
{
    char *reason = xasprintf("%s: %s", adios_tables[table - stream->tables].name, why);

    sink_reject_line(stream->tau->sink, stream->file, (Line){.number = table->rows}, reason);
    free(reason);
}

static void advance(const Stream *stream, Table *table)
{
    uint64_t row[MOST_COLUMNS];
    size_t columns = columns_of(stream, table), size = columns * sizeof(*row);

    for (table->has_row = false; !table->has_row && table->rest.length >= size;) {
        memcpy(row, table->rest.data, size);
        table->rest = span_from(table->rest, size);
        for (size_t i = 0; i < columns; i++)
            table->row[i] = (double)row[i];
        table->rows += table->rows < INT32_MAX - 1;
        table->has_row = time_us_of(stream, table) * 1000 < (double)LATEST_INSTANT;
        if (!table->has_row)
            reject(stream, table, "a time that is out of range");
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
    bool is_counter = table == &stream->tables[ADIOS_COUNTERS];
    Ident what = named(stream, is_counter ? NAMES_COUNTER : NAMES_TYPE, row[TYPE]);
    Record record = {.lane = tau_lane(tau, thread),
                     .time_ns = (int64_t)time_us_of(stream, table) * MICROSECOND,
                     .name = table == &stream->tables[ADIOS_EVENTS]
                                 ? named(stream, NAMES_TIMER, row[TIMER])
                                 : what,
                     .place = {stream->log, table->rows}};

    if (what == 0 || record.name == 0) {
        reject(stream, table, "an id that no attribute names");
        return;
    }

    Span word = sink_ident_value(tau->sink, what);
    if (table == &stream->tables[ADIOS_MESSAGES]) {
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
static void add_step(Stream *stream)
{
    for (size_t i = 0; i + 1 < stream->metadata.count; i += 2)
        add_metadata(stream, span_of(stream->metadata.items[i]),
                     span_of(stream->metadata.items[i + 1]));
    strings_free(&stream->metadata);
    for (Table *table = stream->tables; table < stream->tables + ADIOS_TABLES; table++) {
        table->rest = buffer_span(&table->step);
        table->step.length = 0;
        advance(stream, table);
    }
    while (!sink_has_failed(stream->tau->sink)) {
        Table *next = NULL;

        for (Table *table = stream->tables; table < stream->tables + ADIOS_TABLES; table++) {
            if (table->has_row &&
                (next == NULL || time_us_of(stream, table) < time_us_of(stream, next)))
                next = table;
        }
        if (next == NULL)
            break;
        add_row(stream, next);
        advance(stream, next);
    }
}

/* Sets *is_closed if its writer has closed it. */
static bool read_steps(Stream *stream, const char *path, bool *is_closed, Error *error)
{
    Tracer *tracer = &stream->tau->tracer;
    Tail tail = {tracer, tracer->feed ? tracer_awaits_more : NULL};
    Adios adios;
    AdiosPart part;

    if (!adios_open(&adios, path, tracer->feed != NULL, error))
        return false;
    for (Span bytes, name;
         !sink_has_failed(tracer->sink) && adios_next(&adios, tail, &part, &bytes);) {
        if (part < ADIOS_TABLES)
            buffer_add_span(&stream->tables[part].step, bytes);
        else if (part == ADIOS_ATTRIBUTE && span_split(&bytes, '\0', &name))
            add_attribute(stream, name, bytes);
        else if (part == ADIOS_STEP_END)
            add_step(stream);
        *is_closed = part == ADIOS_CLOSED;
    }
    return adios_close(&adios, error);
}

void tau_read_streams(Tau *tau, const Source *source)
{
    tau->tracer.is_piped = true;
    tau->tracer.ending = END_SEEN;
    array_each(file, &source->files) {
        if (file->role != TAU_STREAM || sink_has_failed(tau->sink))
            continue;

        Stream stream = {tau, file, sink_place_in(tau->sink, file, 0).file};
        char *given = span_ends_with(span_of(file->path), "/md.idx") ? path_parent(file->path)
                                                                     : xstrdup(file->path);
        char *path = path_absolute(given);
        bool is_closed = false;
        Error error;

        if (!read_steps(&stream, path, &is_closed, &error))
            sink_fail(tau->sink, &error);
        if (!is_closed)
            tau->tracer.ending = END_AWAITED;
        for (size_t i = 0; i < ADIOS_TABLES; i++)
            buffer_free(&stream.tables[i].step);
        dict_free(&stream.keys);
        free(stream.names.items);
        strings_free(&stream.metadata);
        free(given);
        free(path);
    }
}
