#include "parsers/api/beneath.h"

/* A folder with more holds data, and not the logs of an executor's runs. */
#define MOST_SUBFOLDERS 5000

void beneath_find(const Folder *folder, const char *name, int depth, Sources *found)
{
    Folder below = folder_below(folder, name);

    folder_add_entries(&below);
    for (const Parser *const *parser = executor_parsers; *parser != NULL; parser++)
        (*parser)->find(&below);
    array_each(source, &below.sources)
        array_push(found, *source);
    below.sources.count = 0;
    array_each(entry, &below.entries) {
        if (depth > 0 && entry->is_folder && !entry->is_link && !entry->is_claimed &&
            below.entries.count <= MOST_SUBFOLDERS)
            beneath_find(&below, entry->name, depth - 1, found);
    }
    folder_free(&below);
}

typedef struct {
    Sink *sink;
    HeldRun *run;
    ARRAY(Ident) idents; /* the driver's, by the executor's */
} Holding;

static bool hold_ident(void *context, Ident id, Span domain, Span value, Error *error)
{
    Holding *holding = context;
    const char *own =
        span_equals(domain, "task") ? "executor_task" : arena_copy(&holding->run->arena, domain);

    (void)error;
    array_reach(&holding->idents, id, 0);
    holding->idents.items[id] = sink_ident(holding->sink, own, value);
    return true;
}

static bool hold_event(void *context, const Event *event, Error *error)
{
    Holding *holding = context;
    Arena *arena = &holding->run->arena;
    Event held = *event;
    Ident *idents[] = {&held.task, &held.worker, &held.data, &held.peer, &held.place.file};
    Attr *attrs = event->attr_count ? xcalloc(event->attr_count, sizeof(Attr)) : NULL;

    (void)error;
    for (size_t i = 0; i < LENGTH(idents); i++)
        *idents[i] = *idents[i] ? holding->idents.items[*idents[i]] : 0;
    for (size_t i = 0; i < event->attr_count; i++)
        attrs[i] = (Attr){arena_span(arena, event->attrs[i].key),
                          arena_span(arena, event->attrs[i].text), event->attrs[i].number};
    held.name = arena_span(arena, event->name);
    held.attrs = attrs;
    array_push(&holding->run->events, held);
    return true;
}

static bool pass_problem(void *context, const Problem *problem, Error *error)
{
    (void)error;
    sink_problem(((Holding *)context)->sink, *problem);
    return true;
}

void beneath_read(const Source *source, const ParseOptions *options, Sink *sink, HeldRun *run)
{
    Holding holding = {sink, run};
    SinkTotals totals;
    Error error;

    if (!parser_run(source, options, (SinkOutput){&holding, hold_ident, hold_event, pass_problem},
                    &totals, &error))
        sink_fail(sink, &error);
    free(holding.idents.items);
}

Span held_attr(const Event *event, const char *key)
{
    for (size_t i = 0; i < event->attr_count; i++) {
        if (span_equals(event->attrs[i].key, key))
            return event->attrs[i].text;
    }
    return (Span){0};
}

void held_emit(Sink *sink, const Event *event)
{
    for (size_t i = 0; i < event->attr_count; i++) {
        const Attr *attr = &event->attrs[i];

        if (isnan(attr->number))
            sink_text(sink, attr->key, attr->text);
        else
            sink_number(sink, attr->key, attr->number);
    }
    sink_emit(sink, event);
}

void held_run_free(HeldRun *run)
{
    array_each(event, &run->events)
        free((Attr *)event->attrs);
    free(run->events.items);
    arena_free(&run->arena);
}
