#include "parsers/bp_writer.h"

#include "base/arena.h"
#include "base/clock.h"
#include "base/text.h"

typedef struct {
    const char *domain;
    const char *value;
} Name;

struct BpWriter {
    FILE *out;
    Arena arena;
    ARRAY(Name) idents;
    Buffer line;
    bool is_encoding; /* this line's values are percent-encoded */
    bool needs_encoding;
};

/* BP cannot hold a line break, and a backslash before a quote is ambiguous in it. */
static bool is_unwritable(char c)
{
    return ((uint8_t)c < ' ' && c != '\t') || c == '\\';
}

/* Text that looks like a number is quoted, which is how our reader tells the two apart. */
static bool needs_quotes(Span value)
{
    double number;

    for (size_t i = 0; i < value.length; i++) {
        if (is_blank(value.data[i]) || value.data[i] == '"' || value.data[i] == '=')
            return true;
    }
    return span_is_empty(value) || span_to_double(value, &number);
}

static void add_key(BpWriter *writer, Span key)
{
    buffer_add_char(&writer->line, ' ');
    buffer_add_span(&writer->line, key);
    buffer_add_char(&writer->line, '=');
}

static void add_text(BpWriter *writer, Span key, Span value)
{
    const char *quote = needs_quotes(value) ? "\"" : "";

    add_key(writer, key);
    buffer_add(&writer->line, quote);
    for (size_t i = 0; i < value.length; i++) {
        char c = value.data[i];

        writer->needs_encoding = writer->needs_encoding || is_unwritable(c);
        if (writer->is_encoding && (is_unwritable(c) || c == '%'))
            buffer_printf(&writer->line, "%%%02X", (uint8_t)c);
        else if (c == '"')
            buffer_add(&writer->line, "\\\"");
        else
            buffer_add_char(&writer->line, c);
    }
    buffer_add(&writer->line, quote);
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

/* SLOT.id=VALUE, and rs.SLOT=DOMAIN unless the domain is the slot's own name. */
static void add_ident(BpWriter *writer, const char *slot, Ident ident)
{
    char key[16];

    if (ident == 0)
        return;

    const Name *name = &writer->idents.items[ident - 1];
    snprintf(key, sizeof(key), "%s.id", slot);
    add_text(writer, span_of(key), span_of(name->value));
    if (strcmp(name->domain, slot) != 0) {
        snprintf(key, sizeof(key), "rs.%s", slot);
        add_text(writer, span_of(key), span_of(name->domain));
    }
}

static void format_event(BpWriter *writer, const Event *event)
{
    writer->line.length = 0;
    buffer_add(&writer->line, "ts=");
    clock_add_iso(&writer->line, event->time_ns == NONE ? 0 : event->time_ns);
    add_text(writer, span_of("event"), event->name);
    buffer_add(&writer->line, " level=Info");
    if (event->kind != KIND_NONE)
        add_text(writer, span_of("rs.kind"), kind_label(event->kind));
    add_ident(writer, "task", event->task);
    add_ident(writer, "worker", event->worker);
    add_ident(writer, "data", event->data);
    add_ident(writer, "peer", event->peer);
    add_int(writer, "rs.dur_ns", event->dur_ns);
    add_int(writer, "rs.seq", event->seq);
    add_int(writer, "rs.ref", event->ref);
    add_double(writer, span_of("rs.value"), event->value);
    for (size_t i = 0; i < event->attr_count; i++) {
        const Attr *attr = &event->attrs[i];

        if (isnan(attr->number))
            add_text(writer, attr->key, attr->text);
        else
            add_double(writer, attr->key, attr->number);
    }
    if (event->place.file != 0) {
        const char *file = writer->idents.items[event->place.file - 1].value;
        add_text(writer, span_of("rs.file"), span_of(file));
        add_int(writer, "rs.line", event->place.line);
    }
    if (event->time_ns == NONE)
        buffer_add(&writer->line, " rs.timeless=1");
    buffer_add(&writer->line, writer->is_encoding ? " rs.encoded=1\n" : "\n");
}

static bool write_event(void *context, const Event *event, Error *error)
{
    BpWriter *writer = context;

    writer->is_encoding = writer->needs_encoding = false;
    format_event(writer, event);
    if (writer->needs_encoding) {
        writer->is_encoding = true;
        format_event(writer, event);
    }
    return fwrite(writer->line.data, writer->line.length, 1, writer->out) == 1 ||
           fail_errno(error, "cannot write the tuples");
}

static bool keep_ident(void *context, Ident id, Span domain, Span value, Error *error)
{
    BpWriter *writer = context;
    Name name = {arena_copy(&writer->arena, domain), arena_copy(&writer->arena, value)};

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
    return write_event(writer, &event, error);
}

static bool write_problem(void *context, const Problem *problem, Error *error)
{
    Attr attrs[] = {text_attr("file", problem->file),
                    {.key = span_of("line"), .number = problem->line},
                    text_attr("reason", problem->reason),
                    text_attr("text", problem->text)};

    return write_own_line(context, "rs.problem", attrs, LENGTH(attrs), error);
}

BpWriter *bp_writer_new(FILE *out, const Source *source)
{
    BpWriter *writer = xcalloc(1, sizeof(*writer));
    Attr attrs[] = {text_attr("name", span_of(source->name)),
                    text_attr("system", span_of(source->system)),
                    text_attr("uid", span_of(source->uid))};
    Error error;

    writer->out = out;
    /* A stream that fails here fails for the first event too, which reports it. */
    write_own_line(writer, "rs.run", attrs, LENGTH(attrs), &error);
    return writer;
}

SinkOutput bp_writer_output(BpWriter *writer)
{
    return (SinkOutput){writer, keep_ident, write_event, write_problem};
}

void bp_writer_free(BpWriter *writer)
{
    arena_free(&writer->arena);
    free(writer->idents.items);
    buffer_free(&writer->line);
    free(writer);
}
