#include "cli/preview.h"

#include "base/clock.h"
#include "base/message.h"

#define EVENTS_SHOWN 15
#define SHOWN_OF_A_KIND 3

typedef struct {
    Strings idents; /* DOMAIN=VALUE */
    int shown, shown_of_kind[KIND_NOTE + 1];
} Preview;

static bool keep_ident(void *context, Ident id, Span domain, Span value, Error *error)
{
    Preview *preview = context;

    (void)id, (void)error;
    if (preview->shown < EVENTS_SHOWN)
        array_push(&preview->idents, xasprintf("%.*s=%.*s", SPAN_ARGS(domain), SPAN_ARGS(value)));
    return true;
}

static void add_number(Buffer *line, Span key, double number)
{
    if (isnan(number))
        return;
    buffer_printf(line, " %.*s=", SPAN_ARGS(key));
    buffer_add_double(line, number);
}

static bool show_event(void *context, const Event *event, Error *error)
{
    Preview *preview = context;
    const Ident idents[] = {event->task, event->worker, event->data, event->peer};
    Buffer line = {0};

    (void)error;
    if (preview->shown == EVENTS_SHOWN || preview->shown_of_kind[event->kind] == SHOWN_OF_A_KIND)
        return true;
    preview->shown++;
    preview->shown_of_kind[event->kind]++;
    if (event->time_ns != NONE) {
        clock_add_iso(&line, event->time_ns);
        buffer_add_char(&line, ' ');
    }
    buffer_add_span(&line, event->kind == KIND_NONE ? event->name : kind_label(event->kind));
    for (size_t i = 0; i < LENGTH(idents); i++) {
        if (idents[i] != 0)
            buffer_printf(&line, " %s", preview->idents.items[idents[i] - 1]);
    }
    add_number(&line, span_of("seq"), value_of(event->seq));
    add_number(&line, span_of("duration_s"), value_of(event->dur_ns) / (double)SECOND);
    add_number(&line, span_of("value"), event->value);
    for (size_t i = 0; i < event->attr_count; i++) {
        const Attr *attr = &event->attrs[i];

        add_number(&line, attr->key, attr->number);
        if (isnan(attr->number))
            buffer_printf(&line, " %.*s=%.*s", SPAN_ARGS(attr->key), SPAN_ARGS(attr->text));
    }
    say("  line %d: %.200s", event->place.line, buffer_text(&line));
    buffer_free(&line);
    return true;
}

bool preview_run(const Source *source, const ParseOptions *options, SinkTotals *totals,
                 Error *error)
{
    Preview preview = {0};

    say("%s is a run of %s, in %zu file%s; its first events of each kind:", source->shown,
        source->system, source->files.count, plural(source->files.count));

    bool ok =
        parser_run(source, options, (SinkOutput){&preview, keep_ident, show_event}, totals, error);
    strings_free(&preview.idents);
    return ok;
}
