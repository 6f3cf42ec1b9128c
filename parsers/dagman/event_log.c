/*
 * HTCondor's job event log. A record is a header, indented lines, and a line of three dots:
 *
 *     000 (018.000.000) 2024-05-06 12:00:00 Job submitted from host: <192.0.2.1:9618>
 *         DAG Node: north+prep
 *     ...
 */
#include "parsers/dagman/event_records.h"

typedef struct {
    int64_t code;
    Span id;
    Date date;
    Span text;
} Header;

typedef struct {
    Sink *sink;
    RecordLog *log;

    /* The record that is being read, if `header` is not empty. */
    Buffer header;
    int32_t header_line;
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

    if (event_ads_recognise(head))
        return true;
    while (span_next_line(&head, &line) && span_is_empty(span_trim(line)))
        continue;
    return read_header(line, &header);
}

static void begin_record(EventLog *log, const Header *header, Line line)
{
    Record *record =
        event_record_add(log->log, header->code, header->id, header->date, sink_place(log->sink));
    Span text = header->text;

    if (record->change.state == JOB_EXECUTING && span_skip_past(&text, "host:"))
        event_record_set_host(log->log, record, text);
    buffer_add_span(&log->header, line.text);
    log->header_line = line.number;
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
        amounts_set(columns[width - count + i], name, numbers[i]);
}

static void read_resources(EventLog *log, Record *record, Span text)
{
    Span rest = text, first = span_next_word(&rest), row = text, label;
    double number;

    if (span_equals(first, "Usr") && span_ends_with(text, "Run Remote Usage")) {
        record->used.cpu_s = cpu_time_in(text);
    } else if (span_ends_with(text, "MemoryUsage of job (MB)") && span_to_double(first, &number)) {
        amounts_set(&record->used, span_of("Memory"), number);
    } else if (span_equals(first, "Partitionable")) {
        log->has_allocated_column = span_contains(text, "Allocated");
    } else if (span_skip(&rest, " = ") && span_to_double(rest, &number)) {
        amounts_set(&record->given, first, number);
    } else if (span_split(&row, ':', &label)) {
        read_resource_row(log, record, first, row);
    }
}

/* The text that a ClassAd such as [ JobBatchName = "a.dag+9"; DAGNodeName = "a" ] gives a name. */
static Span text_in_ad(Span ad, const char *name)
{
    for (Span key; span_split(&ad, '=', &key);) {
        Span value = ad = span_trim(ad);
        size_t length = 0;

        if (!span_skip(&value, "\""))
            continue;
        while (length < value.length && value.data[length] != '"')
            length += value.data[length] == '\\' && length + 1 < value.length ? 2 : 1;
        if (span_equals_nocase(span_last_word(&key), name))
            return (Span){value.data, length};
        ad = span_from(value, length);
    }
    return (Span){0};
}

/* Where the job was put back after it had exited, the reason has no label. */
static bool is_bare_reason(const Record *record, Span text, bool is_first)
{
    JobState state = record->change.state;

    if (state != JOB_EVICTED)
        return is_first && (state == JOB_HELD || state == JOB_ABORTED);
    return span_is_empty(record->change.reason) && !span_starts_with(text, "(") &&
           (is_first || (record->change.exit_code != NONE && !span_contains(text, " : ")));
}

static void read_body_line(EventLog *log, Span text, bool is_first)
{
    Record *record = array_last(&log->log->records);
    JobChange *change = &record->change;
    Arena *arena = &log->log->arena;
    bool is_submission = change->state == JOB_SUBMITTED || change->state == CLUSTER_SUBMITTED;
    Span rest = text;
    int64_t number;

    if (span_skip(&rest, "DAG Node:")) {
        change->node = arena_span(arena, span_next_word(&rest));
    } else if (is_submission && is_first && span_starts_with(text, "[")) {
        change->node = arena_span(arena, text_in_ad(text, "DAGNodeName"));
        record->batch = arena_span(arena, text_in_ad(text, "JobBatchName"));
    } else if (span_skip(&rest, "Reason: ") || is_bare_reason(record, text, is_first)) {
        change->reason = arena_span(arena, rest);
    } else if (span_skip(&rest, "pool:")) {
        change->site = arena_span(arena, span_trim(rest));
    } else if (span_skip(&rest, "SlotName:")) {
        event_record_set_slot(log->log, record, rest);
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

static void drop_record(EventLog *log, const char *reason)
{
    sink_reject_line(log->sink, log->log->file, (Line){buffer_span(&log->header), log->header_line},
                     reason);
    log->log->records.count--;
    log->header.length = 0;
}

static void read_text_form(Sink *sink, RecordLog *records)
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
            log.header.length = 0;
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
    buffer_free(&log.header);
}

void event_log_read(Sink *sink, RecordLog *records)
{
    Buffer head = {0};
    Error ignored; /* the sink meets it again */

    reader_head(records->file->path, &head, &ignored);
    (event_ads_recognise(buffer_span(&head)) ? event_ads_read : read_text_form)(sink, records);
    event_records_name_nodes(records);
    buffer_free(&head);
}

Span event_log_first_node(Span head)
{
    if (span_skip_past(&head, "DAG Node: "))
        return span_until(head, " \t\r\n\"<");
    if (!span_skip_past(&head, "DAGNodeName"))
        return (Span){0};
    /* In XML, JSON, or a ClassAd's own syntax. */
    if (!span_skip(&head, "\"><s>") && !span_skip(&head, "\": \"") && !span_skip(&head, "\":\""))
        span_skip(&head, " = \"");
    return span_until(head, "\"<");
}
