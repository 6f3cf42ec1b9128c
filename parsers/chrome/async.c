#include "parsers/chrome/async.h"

struct Async {
    Tracer *tracer;
    Sorter *records;
    ARRAY(Record) open; /* the starts of the current key */
    uint32_t count;
};

static int compare(const void *a, const void *b)
{
    const Record *x = a, *y = b;

    return x->key != y->key           ? COMPARE(x->key, y->key)
           : x->time_ns != y->time_ns ? COMPARE(x->time_ns, y->time_ns)
                                      : COMPARE(x->order, y->order);
}

Async *async_new(Tracer *tracer)
{
    Async *async = xcalloc(1, sizeof(*async));

    async->tracer = tracer;
    async->records = sorter_new(tracer->sink, compare, TRACER_BATCH);
    return async;
}

void async_add_summary(Async *async, Record record)
{
    record.order = async->count++;
    sorter_add(async->records, &record);
}

void async_add(Async *async, Record record)
{
    extents_add(&async->tracer->extents, &record, false);
    async_add_summary(async, record);
}

bool async_is_empty(const Async *async)
{
    return async->count == 0;
}

static void emit(Tracer *tracer, const Record *start, const Record *end)
{
    Event event = tracer_event(tracer, start, KIND_SPAN);

    event.name = span_of(start->type == RECORD_SLICE ? "chrome.summary" : "chrome.async");
    event.peer = start->group;
    event.dur_ns = start->type == RECORD_SLICE ? start->dur_ns
                   : end != NULL               ? end->time_ns - start->time_ns
                                               : NONE;
    arguments_give(&tracer->arguments, start->arguments, tracer->sink);
    arguments_give(&tracer->arguments, end ? end->arguments : 0, tracer->sink);
    sink_emit(tracer->sink, &event);
}

static void emit_open(Async *async)
{
    array_each(start, &async->open)
        emit(async->tracer, start, NULL);
    async->open.count = 0;
}

void async_finish(Async *async)
{
    Tracer *tracer = async->tracer;

    extents_settle(&tracer->extents);
    for (Record record; sorter_next(async->records, &record);) {
        if (!tracer_keeps(tracer, &record))
            continue;
        if (record.type == RECORD_SLICE) {
            emit(tracer, &record, NULL);
            continue;
        }
        if (async->open.count > 0 && async->open.items[0].key != record.key)
            emit_open(async);
        if (record.type == RECORD_START)
            array_push(&async->open, record);
        else if (async->open.count > 0)
            emit(tracer, &async->open.items[--async->open.count], &record);
        else
            tracer_emit_instant(tracer, &record);
    }
    emit_open(async);
    sorter_free(async->records);
    free(async->open.items);
    free(async);
}
