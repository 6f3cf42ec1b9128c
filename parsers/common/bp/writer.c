#include "parsers/common/bp/writer.h"

#include <ctype.h>

#include "base/arena.h"
#include "base/assets.h"
#include "base/clock.h"
#include "parsers/common/bp/line.h"

typedef struct {
    Span domain, value;
} Name;

struct BpWriter {
    FILE *out;
    bool is_plain; /* it prints lines as they were loaded */
    Arena arena;
    ARRAY(Name) idents;
    Buffer line, scratch;
    const char *prefix; /* of keys that could be taken for the line's own pairs */
    bool is_encoding;   /* this line's values are percent-encoded */
    bool needs_encoding;
};

/* BP cannot hold a line break, and a backslash before a quote is ambiguous in it. */
static bool is_unwritable(char c)
{
    return ((uint8_t)c < ' ' && c != '\t') || c == '\\';
}

static void add_value(BpWriter *writer, Span key, Span value, bool is_quoted)
{
    writer->scratch.length = 0;
    for (size_t i = 0; i < value.length; i++) {
        char c = value.data[i];

        writer->needs_encoding |= is_unwritable(c);
        if (writer->is_encoding && (is_unwritable(c) || c == '%'))
            buffer_printf(&writer->scratch, "%%%02X", (uint8_t)c);
        else if (writer->is_encoding)
            buffer_add_char(&writer->scratch, c);
    }
    bp_add_pair(&writer->line, key, writer->is_encoding ? buffer_span(&writer->scratch) : value,
                is_quoted);
}

/* Text that looks like a number is quoted, which is how our reader tells the two apart. */
static void add_text(BpWriter *writer, Span key, Span value)
{
    double number;
    add_value(writer, key, value, span_to_double(value, &number));
}

static void add_key(BpWriter *writer, Span key)
{
    buffer_add_char(&writer->line, ' ');
    buffer_add_span(&writer->line, key);
    buffer_add_char(&writer->line, '=');
}

static void add_int(BpWriter *writer, const char *key, int64_t value)
{
    if (value != NONE) {
        add_key(writer, span_of(key));
        buffer_add_int(&writer->line, value);
    }
}

static void add_double(BpWriter *writer, Span key, double value)
{
    if (!isnan(value)) {
        add_key(writer, key);
        buffer_add_double(&writer->line, value);
    }
}

static Span key_of(char room[static 256], const char *prefix, Span name, const char *suffix)
{
    Span parts[] = {span_of(prefix), name, span_of(suffix)};
    size_t length = 0;

    for (size_t i = 0; i < LENGTH(parts) && length + parts[i].length < 256; i++) {
        memcpy(room + length, parts[i].data, parts[i].length);
        length += parts[i].length;
    }
    return (Span){room, length};
}

/* SLOT.id=VALUE, and rs.SLOT=DOMAIN unless the domain is the slot's own name. */
static void add_ident(BpWriter *writer, const char *slot, Ident ident)
{
    char room[256];

    if (ident == 0)
        return;

    const Name *name = &writer->idents.items[ident - 1];
    add_text(writer, key_of(room, writer->prefix, span_of(slot), ".id"), name->value);
    if (!span_equals(name->domain, slot))
        add_text(writer, key_of(room, "rs.", span_of(slot), ""), name->domain);
}

/* Whether a reader would take it for one key, and for none that the line has of its own. */
static bool is_plain_key(Span key)
{
    for (size_t i = 0; i < key.length; i++) {
        if (!isalnum((uint8_t)key.data[i]) && key.data[i] != '_' && key.data[i] != '.')
            return false;
    }
    return key.length > 0 && key.length < 200 && !span_starts_with(key, "rs.") &&
           !span_equals(key, "ts") && !span_equals(key, "event") && !span_equals(key, "level") &&
           !span_equals(key, "task.id") && !span_equals(key, "worker.id") &&
           !span_equals(key, "data.id") && !span_equals(key, "peer.id");
}

static void add_attr(BpWriter *writer, const Attr *attr)
{
    char room[256];
    Span key = key_of(room, writer->prefix, attr->key, "");

    if (!is_plain_key(attr->key)) {
        add_text(writer, span_of("rs.key"), attr->key);
        key = span_of("rs.attr");
    }
    if (isnan(attr->number))
        add_text(writer, key, attr->text);
    else
        add_double(writer, key, attr->number);
}

static void add_fields(BpWriter *writer, const Event *event)
{
    writer->prefix = event->pairs ? "rs.own." : "";
    buffer_add(&writer->line, event->pairs ? " rs.pairs=1" : " level=Info");
    if (event->kind != KIND_NONE)
        add_text(writer, span_of("rs.kind"), kind_label(event->kind));
    add_ident(writer, "task", event->task);
    add_ident(writer, "worker", event->worker);
    add_ident(writer, "data", event->data);
    add_ident(writer, "peer", event->peer);
    add_int(writer, "rs.dur_ns", event->dur_ns);
    add_int(writer, "rs.seq", event->seq);
    add_int(writer, "rs.ref", event->ref);
    add_int(writer, "rs.path", event->path ? event->path : NONE);
    add_double(writer, span_of("rs.value"), event->value);
    for (size_t i = 0; i < event->attr_count; i++)
        add_attr(writer, &event->attrs[i]);
    if (event->time_ns == NONE)
        buffer_add(&writer->line, " rs.timeless=1");
}

/* The time that the event's line had. */
static int64_t time_of_line(const Event *event)
{
    int64_t time_ns = event->time_ns;

    for (size_t i = 0; i < event->attr_count; i++) {
        if (span_equals(event->attrs[i].key, "ts_ns"))
            span_to_int(event->attrs[i].text, &time_ns);
    }
    return time_ns;
}

static void format_event(BpWriter *writer, const Event *event, bool is_plain)
{
    int64_t time_ns = is_plain || event->time_ns == NONE ? time_of_line(event) : event->time_ns;

    writer->line.length = 0;
    buffer_add(&writer->line, "ts=");
    clock_add_iso(&writer->line, time_ns == NONE ? 0 : time_ns);
    add_value(writer, span_of("event"), event->name, false);
    for (size_t i = 0; i < event->pair_count; i++)
        add_value(writer, event->pairs[i].key, event->pairs[i].value, false);
    if (!is_plain)
        add_fields(writer, event);
    if (writer->is_encoding)
        buffer_add(&writer->line, " rs.encoded=1");
    if (event->place.file != 0) {
        add_text(writer, span_of("rs.file"), writer->idents.items[event->place.file - 1].value);
        add_int(writer, "rs.line", event->place.line);
    }
    buffer_add_char(&writer->line, '\n');
}

static bool write_line(BpWriter *writer, const Event *event, bool is_plain, Error *error)
{
    writer->is_encoding = writer->needs_encoding = false;
    format_event(writer, event, is_plain);
    if (writer->needs_encoding && !is_plain) {
        writer->is_encoding = true;
        format_event(writer, event, is_plain);
    }
    return fwrite(writer->line.data, writer->line.length, 1, writer->out) == 1 ||
           fail_errno(error, "cannot write the tuples");
}

static bool write_event(void *context, const Event *event, Error *error)
{
    BpWriter *writer = context;

    return (writer->is_plain && event->pairs == NULL) ||
           write_line(writer, event, writer->is_plain, error);
}

static bool keep_ident(void *context, Ident id, Span domain, Span value, Error *error)
{
    BpWriter *writer = context;
    Name name = {arena_span(&writer->arena, domain), arena_span(&writer->arena, value)};

    (void)id, (void)error;
    array_push(&writer->idents, name);
    return true;
}

static Attr text_attr(const char *key, Span text)
{
    return (Attr){span_of(key), text, NAN};
}

/* A line about the run, not an event of it. */
static bool write_own_line(BpWriter *writer, const char *name, const Attr *attrs, size_t count,
                           Error *error)
{
    Event event = event_new(name, KIND_NONE, NONE, (Place){0});

    event.attrs = attrs;
    event.attr_count = count;
    return write_line(writer, &event, false, error);
}

static bool write_problem(void *context, const Problem *problem, Error *error)
{
    Attr attrs[] = {text_attr("file", problem->file),
                    {.key = span_of("line"), .number = problem->line},
                    text_attr("reason", problem->reason),
                    text_attr("text", problem->text)};

    return write_own_line(context, "rs.problem", attrs, LENGTH(attrs), error);
}

/* A stream that fails here fails for the first event too, which reports it. */
static void write_opening(BpWriter *writer, const Source *source)
{
    Attr attrs[] = {
        text_attr("name", span_of(source->name)),
        text_attr("system", span_of(source->system)),
        text_attr("uid", span_of(source->uid)),
        {.key = span_of("log_bytes"), .number = (double)source->bytes},
        {.key = span_of("format"),
         .number = source->tuples_format ? (double)source->tuples_format : format_version()}};
    Error error;

    write_own_line(writer, "rs.run", attrs, LENGTH(attrs), &error);
    for (size_t i = 0; i + 1 < source->tags.count; i += 2) {
        Attr tag[] = {text_attr("key", span_of(source->tags.items[i])),
                      text_attr("value", span_of(source->tags.items[i + 1]))};

        write_own_line(writer, "rs.tag", tag, LENGTH(tag), &error);
    }
}

BpWriter *bp_writer_new(FILE *out, const Source *source)
{
    BpWriter *writer = xcalloc(1, sizeof(*writer));

    writer->out = out;
    writer->is_plain = source == NULL;
    if (source != NULL)
        write_opening(writer, source);
    return writer;
}

SinkOutput bp_writer_output(BpWriter *writer)
{
    return (SinkOutput){writer, keep_ident, write_event, write_problem};
}

void bp_writer_finish(BpWriter *writer, bool is_whole)
{
    Error error;

    if (is_whole && !writer->is_plain)
        write_own_line(writer, "rs.end", NULL, 0, &error);
    arena_free(&writer->arena);
    free(writer->idents.items);
    buffer_free(&writer->line);
    buffer_free(&writer->scratch);
    free(writer);
}
