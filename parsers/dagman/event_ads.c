/*
 * An event log that was written with `log_xml`, or with XML or JSON among its format options. Each
 * record is a ClassAd by itself, and the log as a whole is no document of either kind:
 *
 *     <c>                                          {
 *         <a n="Cluster"><i>18</i></a>                 "Cluster": 18,
 *     </c>                                         }
 */
#include <expat.h>
#include <inttypes.h>
#include <limits.h>

#include "base/json.h"
#include "parsers/dagman/event_records.h"

/* The attributes of one record, with those of the ads inside it among them. */
typedef struct {
    ARRAY(Pair) attributes;
    Arena arena;
    Buffer text; /* of the XML element that is being read */
} Ad;

bool event_ads_recognise(Span head)
{
    head = json_visible(head);
    return (span_starts_with(head, "<") || span_starts_with(head, "{")) &&
           span_contains(head, "\"EventTypeNumber\"") && span_contains(head, "\"Cluster\"");
}

static void add_members(Ad *ad, const Json *object)
{
    json_each(member, object) {
        if (member->type == JSON_OBJECT)
            add_members(ad, member);
        else
            array_push(&ad->attributes, (Pair){member->key, member->text});
    }
}

static void on_element(void *context, const char *name, const char **attributes)
{
    Ad *ad = context;
    Span first = attributes[0] ? arena_span(&ad->arena, span_of(attributes[1])) : (Span){0};

    if (strcmp(name, "a") == 0)
        array_push(&ad->attributes, (Pair){first});
    else if (strcmp(name, "b") == 0 && ad->attributes.count > 0)
        array_last(&ad->attributes)->value = span_of(span_equals(first, "t") ? "true" : "false");
    ad->text.length = 0;
}

static void on_text(void *context, const char *text, int length)
{
    buffer_add_bytes(&((Ad *)context)->text, text, (size_t)length);
}

static void on_element_end(void *context, const char *name)
{
    Ad *ad = context;
    bool is_scalar = strcmp(name, "s") == 0 || strcmp(name, "i") == 0 || strcmp(name, "r") == 0;

    if (is_scalar && ad->attributes.count > 0)
        array_last(&ad->attributes)->value = arena_span(&ad->arena, buffer_span(&ad->text));
}

/* Null, or why the text is no ad. */
static const char *read_ad(Ad *ad, JsonReader *json, Span text)
{
    ad->attributes.count = 0;
    arena_free(&ad->arena);
    if (span_starts_with(text, "{")) {
        const Json *object = json_parse(json, text);

        add_members(ad, object);
        return object ? NULL : json_fault(json);
    }

    XML_Parser parser = XML_ParserCreate(NULL);
    XML_SetUserData(parser, ad);
    XML_SetElementHandler(parser, on_element, on_element_end);
    XML_SetCharacterDataHandler(parser, on_text);

    bool ok = text.length < INT_MAX && XML_Parse(parser, text.data, (int)text.length, true);
    XML_ParserFree(parser);
    return ok ? NULL : "the record is not well-formed XML";
}

static Span text_in(const Ad *ad, const char *name)
{
    array_each(attribute, &ad->attributes) {
        if (span_equals_nocase(attribute->key, name))
            return attribute->value;
    }
    return (Span){0};
}

/* -1 if it has none, as HTCondor leaves out the parts of an id that are negative. */
static int64_t whole_in(const Ad *ad, const char *name)
{
    int64_t number;
    return span_to_int(text_in(ad, name), &number) && number <= INT32_MAX && number >= 0 ? number
                                                                                         : -1;
}

static void take_amounts(const Ad *ad, Record *record)
{
    array_each(attribute, &ad->attributes) {
        Span resource = attribute->key;
        Amounts *amounts = span_skip(&resource, "Request") ? &record->asked
                           : span_drop(&resource, "Usage") ? &record->used
                                                           : &record->given;
        double number;

        if (span_to_double(attribute->value, &number))
            amounts_set(amounts, resource, number);
    }
    record->used.cpu_s = cpu_time_in(text_in(ad, "RunRemoteUsage"));
}

static void take_attributes(const Ad *ad, RecordLog *log, Record *record)
{
    static const char *const reasons[] = {"HoldReason", "Reason", "Message"};
    JobChange *change = &record->change;
    Span node = text_in(ad, "DAGNodeName"), notes = text_in(ad, "LogNotes");

    if (span_is_empty(notes))
        notes = text_in(ad, "SkipEventLogNotes");
    if (span_is_empty(node) && span_skip(&notes, "DAG Node:"))
        node = span_next_word(&notes);
    change->node = arena_span(&log->arena, node);
    record->batch = arena_span(&log->arena, text_in(ad, "JobBatchName"));
    for (size_t i = 0; i < LENGTH(reasons) && span_is_empty(change->reason); i++)
        change->reason = arena_span(&log->arena, text_in(ad, reasons[i]));
    if (change->state == JOB_EXECUTING) {
        event_record_set_slot(log, record, text_in(ad, "SlotName"));
        event_record_set_host(log, record, text_in(ad, "ExecuteHost"));
    }
    if (span_equals(text_in(ad, "TerminatedNormally"), "true") && whole_in(ad, "ReturnValue") >= 0)
        change->exit_code = whole_in(ad, "ReturnValue");
    else if (whole_in(ad, "TerminatedBySignal") > 0)
        change->exit_code = -whole_in(ad, "TerminatedBySignal");
    if (change->state == JOB_TERMINATED && whole_in(ad, "When") > 0)
        record->utc_ns = whole_in(ad, "When") * SECOND;
    take_amounts(ad, record);
}

/* Null, or why the ad is no event. */
static const char *add_record(const Ad *ad, RecordLog *log, Place place)
{
    Span time = text_in(ad, "EventTime");
    int64_t ignored;
    Date date;

    if (whole_in(ad, "EventTypeNumber") < 0 || !date_take(&time, &date) ||
        !date_local_ns(&date, &ignored))
        return "the record lacks its EventTypeNumber or its EventTime";

    char *id = xasprintf("%" PRId64 ".%" PRId64 ".%" PRId64, whole_in(ad, "Cluster"),
                         whole_in(ad, "Proc"), whole_in(ad, "Subproc"));
    take_attributes(
        ad, log, event_record_add(log, whole_in(ad, "EventTypeNumber"), span_of(id), date, place));
    free(id);
    return NULL;
}

/* The ads inside a record are indented, or on one line with their attribute. */
static bool opens_record(Span line)
{
    return span_starts_with(line, "<c>") || span_starts_with(line, "{");
}

static bool closes_record(Span line, bool is_first)
{
    line = span_trim_end(line);
    if (is_first)
        return span_ends_with(line, "</c>") || span_ends_with(line, "}");
    return span_equals(line, "</c>") || span_equals(line, "}");
}

static bool stands_between_records(Span line)
{
    line = span_trim(line);
    return span_is_empty(line) || span_equals(line, "...") || span_starts_with(line, "<?xml") ||
           span_starts_with(line, "<!DOCTYPE") || span_ends_with(line, "classads>");
}

void event_ads_read(Sink *sink, RecordLog *log)
{
    JsonReader *json = json_reader_new();
    Buffer text = {0};
    Place place = {0};
    Ad ad = {0};

    sink_open(sink, log->file);
    for (Line line; sink_next_line(sink, &line);) {
        bool is_first = opens_record(line.text);

        if (is_first && text.length > 0)
            sink_reject_at(sink, place, "the record has no end");
        if (is_first) {
            text.length = 0;
            place = sink_place(sink);
        } else if (text.length == 0) {
            if (!stands_between_records(line.text))
                sink_reject(sink, "expected the start of a record, <c> or {");
            continue;
        }
        buffer_printf(&text, "%.*s\n", SPAN_ARGS(line.text));
        if (!closes_record(line.text, is_first))
            continue;

        const char *fault = read_ad(&ad, json, buffer_span(&text));
        if (fault != NULL || (fault = add_record(&ad, log, place)) != NULL)
            sink_reject_at(sink, place, fault);
        text.length = 0;
    }
    log->is_cut = text.length > 0;
    if (log->is_cut)
        sink_reject_at(sink, place, "the log ends in the middle of this record");
    json_reader_free(json);
    buffer_free(&text);
    buffer_free(&ad.text);
    arena_free(&ad.arena);
    free(ad.attributes.items);
}
