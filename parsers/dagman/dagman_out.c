/*
 * DAGMan's debug log. It is prose, of which only the lines below mean anything here:
 *
 *     03/05/23 09:11:22 Event: ULOG_JOB_HELD for HTCondor Node a (106.0.0) {03/05/23 09:11:22}
 *     03/05/23 09:11:22   Hold reason: Transfer output files failure
 */
#include "parsers/dagman/records.h"

typedef struct {
    Sink *sink;
    RecordLog *log;
    Date now;
    Dict nodes;
    ARRAY(size_t) last_records; /* for each node, the index of its last event */
    Dict events_seen;
    Span submitting;  /* the node that was last handed to HTCondor */
    Span first_error; /* since DAGMan last started */
    bool is_recovering, has_version;
} DagmanOut;

static Record *add(DagmanOut *out, const char *word, Span node)
{
    Record *record = record_add(out->log, span_of(word), out->now, sink_place(out->sink));

    record->change.node = arena_span(&out->log->arena, node);
    return record;
}

static Record *last_event_of(const DagmanOut *out, Span node)
{
    int32_t number = dict_find(&out->nodes, node);
    return number ? &out->log->records.items[out->last_records.items[number - 1]] : NULL;
}

/* "Node a", or in old versions "Job a". */
static Span take_node(Span *rest)
{
    span_next_word(rest);
    return span_next_word(rest);
}

/* After "Event: ULOG_": SUBMIT for HTCondor Node a (104.0.0) {03/05/23 09:10:12} */
static void read_event(DagmanOut *out, Span rest)
{
    Span all = rest, word = span_next_word(&rest), id;
    bool is_new;

    if (!span_skip(&rest, " for ") || !span_ends_with(span_next_word(&rest), "Condor"))
        return;

    Span node = take_node(&rest);
    if (!span_skip(&rest, " (") || !span_split(&rest, ')', &id))
        return;

    /* A restarted DAGMan reads its event log again, and says so again. */
    span_drop(&all, " [recovery mode]");
    dict_add(&out->events_seen, all, &is_new);
    if (out->is_recovering && !is_new)
        return;

    Date date;
    Record *record = record_add(out->log, word, out->now, sink_place(out->sink));
    if (span_skip(&rest, " {") && date_take(&rest, &date))
        record->date = date;
    change_read_job_id(&record->change, id);

    int32_t number = dict_add(&out->nodes, node, &is_new);
    if (is_new)
        array_push(&out->last_records, 0);
    out->last_records.items[number - 1] = out->log->records.count - 1;
    record->change.node = arena_span(&out->log->arena, node);
}

/* "completed successfully.", "failed with status 3." or "died on signal 9". NONE if none. */
static int64_t exit_code_in(Span text)
{
    int64_t number;

    if (span_contains(text, "completed successfully"))
        return 0;

    bool is_signal = span_skip_past(&text, " signal ");
    if (!is_signal && !span_skip_past(&text, " with status "))
        return NONE;
    if (!span_to_int(span_until(span_next_word(&text), "."), &number) || number != (int32_t)number)
        return NONE;
    return is_signal ? -number : number;
}

/* Node a job proc (182.0.0) failed with status 1. */
static void read_job_result(DagmanOut *out, Span rest)
{
    Record *last = last_event_of(out, span_next_word(&rest));

    if (last != NULL && last->change.state == JOB_TERMINATED && span_skip(&rest, " job proc ("))
        last->change.exit_code = exit_code_in(rest);
}

static void read_script_start(DagmanOut *out, Span rest, bool is_pre)
{
    Span node = take_node(&rest);

    span_drop(&node, "...");

    const Record *last = last_event_of(out, node);
    int64_t cluster = last && !is_pre ? last->change.cluster : NONE;
    add(out, is_pre ? "PRE_SCRIPT_STARTED" : "POST_SCRIPT_STARTED", node)->change.cluster = cluster;
}

static void read_script_result(DagmanOut *out, Span rest, bool is_pre)
{
    Span node = take_node(&rest);
    int64_t code = exit_code_in(rest);
    Record *last = last_event_of(out, node);

    if (code != NONE && is_pre)
        add(out, code ? "PRE_SCRIPT_FAILURE" : "PRE_SCRIPT_SUCCESS", node)->change.exit_code = code;
    else if (code != NONE && last != NULL && last->change.state == POST_TERMINATED)
        last->change.exit_code = code;
}

static void read_banner(DagmanOut *out, Span text)
{
    int64_t code;

    if (span_ends_with(text, "STARTING UP")) {
        add(out, "DAGMAN_STARTED", (Span){0});
        out->is_recovering = false;
        out->first_error = (Span){0};
    } else if (span_skip_past(&text, "EXITING WITH STATUS ") && span_to_int(text, &code)) {
        add(out, "DAGMAN_FINISHED", (Span){0})->change.exit_code = code;
        out->first_error = code == 0 ? (Span){0} : out->first_error;
    } else if (!out->has_version && span_skip_past(&text, "$CondorVersion:")) {
        sink_setting(out->sink, "scheduler_version", span_next_word(&text));
        out->has_version = true;
    }
}

static void read_text(DagmanOut *out, Span text)
{
    RecordLog *log = out->log;
    bool is_pre;

    if (span_skip(&text, "Event: ULOG_")) {
        read_event(out, text);
    } else if (span_skip(&text, "Node ")) {
        read_job_result(out, text);
    } else if ((is_pre = span_skip(&text, "Running PRE script of")) ||
               span_skip(&text, "Running POST script of")) {
        read_script_start(out, text, is_pre);
    } else if ((is_pre = span_skip(&text, "PRE Script of")) || span_skip(&text, "POST Script of")) {
        read_script_result(out, text, is_pre);
    } else if (span_skip(&text, "Hold reason:") && log->records.count > 0) {
        array_last(&log->records)->change.reason = arena_span(&log->arena, span_trim(text));
    } else if (span_skip(&text, "Submitting HTCondor") || span_skip(&text, "Submitting Condor")) {
        out->submitting = arena_span(&log->arena, take_node(&text));
    } else if (span_starts_with(text, "ERROR: submit attempt failed") && out->submitting.length) {
        add(out, "SUBMIT_FAILED", out->submitting);
    } else if (span_starts_with(text, "ERROR") && span_is_empty(out->first_error)) {
        out->first_error = arena_span(&log->arena, text);
    } else if (span_skip(&text, "DAGMAN_NODE_JOB_FAILURE_TOLERANCE setting:")) {
        span_to_int(span_trim(text), &log->tolerance);
    } else if (span_starts_with(text, "**")) {
        read_banner(out, text);
    } else if (span_contains(text, " RECOVERY mode")) {
        out->is_recovering = !span_contains(text, "done with");
    }
}

void dagman_out_read(Sink *sink, RecordLog *log)
{
    DagmanOut out = {sink, log};

    sink_open(sink, log->file);
    for (Line line; sink_next_line(sink, &line);) {
        Span text = line.text;

        if (line.is_unterminated && !span_contains(text, "EXITING WITH STATUS "))
            log->is_cut = true;
        if (log->is_cut || !date_take(&text, &out.now))
            continue;
        /* Debugging options add fields such as (pid:17) and (D_ALWAYS). */
        for (text = span_trim(text); span_starts_with(text, "("); text = span_trim(text))
            span_next_word(&text);
        read_text(&out, text);
    }
    if (out.nodes.keys.count == 0 && !span_is_empty(out.first_error))
        sink_note(sink, "error", "%.*s", SPAN_ARGS(out.first_error));
    dict_free(&out.nodes);
    dict_free(&out.events_seen);
    free(out.last_records.items);
}
