/*
 * HTCondor's job event log. A record is a header, indented lines, and a line of three dots:
 *
 *     000 (018.000.000) 2024-05-06 12:00:00 Job submitted from host: <192.0.2.1:9618>
 *         DAG Node: north+prep
 *     ...
 */
#include <inttypes.h>
#include <stdio.h>

#include "parsers/dagman/records.h"

#define KIBIBYTE 1024.0
#define MEBIBYTE (1024.0 * 1024.0)

typedef struct {
    int64_t code;
    Span id;
    Date date;
    Span text;
} Header;

typedef struct {
    Sink *sink;
    RecordLog *log;
    Dict ids;
    ARRAY(Span) nodes; /* of each id */

    /* The record that is being read, if `header` is not empty. */
    Buffer header;
    int32_t header_line;
    int32_t id;
    bool has_allocated_column;
} EventLog;

static bool read_header(Span line, Header *header)
{
    int64_t ignored;

    if (line.length < 5 || line.data[3] != ' ' || line.data[4] != '(' ||
        !span_to_int((Span){line.data, 3}, &header->code))
        return false;
    line = span_from(line, 5);
    if (!span_split(&line, ')', &header->id) || !span_skip(&line, " ") ||
        !date_take(&line, &header->date))
        return false;
    header->text = span_trim(line);

    /* A date with no year must exist in a leap year. */
    Date tried = header->date;
    tried.civil.year += tried.civil.year ? 0 : 2000;
    return date_local_ns(&tried, &ignored);
}

bool event_log_recognises(Span head)
{
    Span line = {0};
    Header header;

    while (span_next_line(&head, &line) && span_is_empty(span_trim(line)))
        continue;
    return read_header(line, &header);
}

static const char *word_for(int64_t code)
{
    static const char *const words[] = {
        [0] = "SUBMIT",
        [1] = "EXECUTE",
        [2] = "EXECUTABLE_ERROR",
        [3] = "CHECKPOINTED",
        [4] = "JOB_EVICTED",
        [5] = "JOB_TERMINATED",
        [6] = "IMAGE_SIZE",
        [7] = "SHADOW_EXCEPTION",
        [9] = "JOB_ABORTED",
        [10] = "JOB_SUSPENDED",
        [11] = "JOB_UNSUSPENDED",
        [12] = "JOB_HELD",
        [13] = "JOB_RELEASED",
        [16] = "POST_SCRIPT_TERMINATED",
        [17] = "GLOBUS_SUBMIT",
        [21] = "REMOTE_ERROR",
        [22] = "JOB_DISCONNECTED",
        [23] = "JOB_RECONNECTED",
        [24] = "JOB_RECONNECT_FAILED",
        [27] = "GRID_SUBMIT",
        [34] = "PRESKIP",
        [35] = "CLUSTER_SUBMIT",
        [36] = "CLUSTER_REMOVE",
        [40] = "FILE_TRANSFER",
    };

    return code >= 0 && code < (int64_t)LENGTH(words) ? words[code] : NULL;
}

/* <192.0.2.7:9618?addrs=192.0.2.7-9618&alias=node01&noUDP>, or a grid resource's name. */
static Span host_in(Span address)
{
    Span alias = address;

    if (span_skip_past(&alias, "alias="))
        return span_until(alias, "&>");
    if (!span_skip_past(&address, "<"))
        return address;
    return span_skip(&address, "[") ? span_until(address, "]") : span_until(address, ":>");
}

static void begin_record(EventLog *log, const Header *header, Line line)
{
    const char *word = word_for(header->code);
    char number[32];
    bool added;

    snprintf(number, sizeof(number), "EVENT_%03" PRId64, header->code);

    Record *record =
        record_add(log->log, span_of(word ? word : number), header->date, sink_place(log->sink));
    Span text = header->text;
    change_read_job_id(&record->change, header->id);
    if (record->change.state == JOB_EXECUTING && span_skip_past(&text, "host:"))
        record->host = arena_span(&log->log->arena, host_in(span_trim(text)));
    log->id = dict_add(&log->ids, header->id, &added);
    if (added)
        array_push(&log->nodes, (Span){0});
    buffer_add_span(&log->header, line.text);
    log->header_line = line.number;
}

/* "0 00:01:02", days first. */
static double take_cpu_time(Span *rest)
{
    Span days = span_next_word(rest), clock = span_until(span_next_word(rest), ","), part;
    double total, number;

    if (!span_to_double(days, &total))
        return NAN;
    for (int i = 0; i < 3; i++) {
        if (!span_split(&clock, ':', &part))
            part = clock;
        total = span_to_double(part, &number) ? total * (i == 0 ? 24 : 60) + number : NAN;
    }
    return total;
}

static void set_amount(Amounts *amounts, Span name, double number)
{
    if (span_equals(name, "Cpus"))
        amounts->cores = number;
    else if (span_equals_nocase(name, "GPUs"))
        amounts->gpus = number;
    else if (span_equals(name, "Memory"))
        amounts->memory_bytes = number * MEBIBYTE;
    else if (span_equals(name, "Disk"))
        amounts->disk_bytes = number * KIBIBYTE;
}

/* "Memory (MB) : 2 32 128" gives usage, request and allocation. The first may be blank. */
static void read_resource_row(const EventLog *log, Record *record, Span name, Span row)
{
    Amounts *columns[] = {&record->used, &record->asked, &record->given};
    size_t width = log->has_allocated_column ? 3 : 2, count = 0;
    double numbers[3];

    while (count < width && span_to_double(span_next_word(&row), &numbers[count]))
        count++;
    for (size_t i = 0; i < count && count + 1 >= width; i++)
        set_amount(columns[width - count + i], name, numbers[i]);
}

static void read_resources(EventLog *log, Record *record, Span text)
{
    Span rest = text, first = span_next_word(&rest), row = text, label;
    double number;

    if (span_equals(first, "Usr") && span_ends_with(text, "Run Remote Usage")) {
        record->used.cpu_s = take_cpu_time(&rest);
        span_next_word(&rest);
        record->used.cpu_s += take_cpu_time(&rest);
    } else if (span_ends_with(text, "MemoryUsage of job (MB)") && span_to_double(first, &number)) {
        record->used.memory_bytes = number * MEBIBYTE;
    } else if (span_equals(first, "Partitionable")) {
        log->has_allocated_column = span_contains(text, "Allocated");
    } else if (span_skip(&rest, " = ") && span_to_double(rest, &number)) {
        set_amount(&record->given, first, number);
    } else if (span_split(&row, ':', &label)) {
        read_resource_row(log, record, first, row);
    }
}

static void read_body_line(EventLog *log, Span text, bool is_first)
{
    Record *record = array_last(&log->log->records);
    JobChange *change = &record->change;
    Arena *arena = &log->log->arena;
    bool has_reason = change->state == JOB_HELD || change->state == JOB_ABORTED ||
                      (change->state == JOB_EVICTED && !span_starts_with(text, "("));
    Span rest = text;
    int64_t number;

    if (span_skip(&rest, "DAG Node:")) {
        log->nodes.items[log->id - 1] = arena_span(arena, span_next_word(&rest));
    } else if (is_first && has_reason) {
        change->reason = arena_span(arena, text);
    } else if (span_skip(&rest, "pool:")) {
        change->site = arena_span(arena, span_trim(rest));
    } else if (span_skip(&rest, "SlotName:")) {
        record->slot = rest = arena_span(arena, span_trim(rest));
        while (span_skip_past(&rest, "@"))
            record->host = rest;
    } else if (span_skip(&rest, "(1) Normal termination (return value ")) {
        change->exit_code = span_to_int(span_until(rest, ")"), &number) ? (int32_t)number : NONE;
    } else if (span_skip(&rest, "(0) Abnormal termination (signal ")) {
        change->exit_code = span_to_int(span_until(rest, ")"), &number) ? -(int16_t)number : NONE;
    } else if (span_skip(&rest, "Job terminated ") && span_skip_past(&rest, " at ")) {
        rest = span_next_word(&rest);
        span_drop(&rest, ".");
        record->utc_ns = date_read_instant(rest, &number) ? number : NONE;
    } else {
        read_resources(log, record, text);
    }
}

static void end_record(EventLog *log)
{
    JobChange *change = &array_last(&log->log->records)->change;
    Span *node = &log->nodes.items[log->id - 1];
    char number[24];

    if (span_is_empty(*node)) {
        snprintf(number, sizeof(number), "%" PRId64,
                 change->cluster == NONE ? -1 : change->cluster);
        *node = arena_span(&log->log->arena, span_of(number));
    }
    change->node = *node;
    log->header.length = 0;
}

static void drop_record(EventLog *log, const char *reason)
{
    sink_reject_line(log->sink, log->log->file, (Line){buffer_span(&log->header), log->header_line},
                     reason);
    log->log->records.count--;
    log->header.length = 0;
}

void event_log_read(Sink *sink, RecordLog *records)
{
    EventLog log = {sink, records};
    bool is_skipping = false; /* the rest of a record whose header is damaged */
    size_t body_lines = 0;

    sink_open(sink, records->file);
    for (Line line; sink_next_line(sink, &line);) {
        Span text = span_trim(line.text);
        Header header;

        if (read_header(line.text, &header)) {
            if (log.header.length > 0)
                drop_record(&log, "the record has no closing \"...\"");
            begin_record(&log, &header, line);
            is_skipping = false;
            body_lines = 0;
        } else if (span_equals(text, "...")) {
            if (log.header.length > 0)
                end_record(&log);
            is_skipping = false;
        } else if (log.header.length > 0 && !span_is_empty(text)) {
            read_body_line(&log, text, body_lines++ == 0);
        } else if (!is_skipping && !span_is_empty(text)) {
            sink_reject(sink, "expected a record such as \"000 (018.000.000) DATE TIME TEXT\"");
            records->is_cut = line.is_unterminated;
            is_skipping = true;
        }
    }
    if (log.header.length > 0) {
        drop_record(&log, "the log ends in the middle of this record");
        records->is_cut = true;
    }
    dict_free(&log.ids);
    free(log.nodes.items);
    buffer_free(&log.header);
}
