#include "parsers/described/namesakes.h"

struct Lineage {
    int32_t count;
    Ident latest;
};

/* The failures that have had no retry, oldest first. */
struct FailureQueue {
    int32_t first, last; /* from 1 */
};

static Lineage *lineage_of(Namesakes *namesakes, Ident name)
{
    array_reach(&namesakes->lineages, name, (Lineage){0});
    return &namesakes->lineages.items[name];
}

Ident namesakes_add(Namesakes *namesakes, Sink *sink, Ident name)
{
    Ident task = name;

    while (lineage_of(namesakes, task)->count > 0) {
        char *numbered = xasprintf("%.*s #%d", SPAN_ARGS(sink_ident_value(sink, name)),
                                   ++lineage_of(namesakes, name)->count);

        task = sink_ident(sink, "task", span_of(numbered));
        free(numbered);
    }
    *lineage_of(namesakes, task) = (Lineage){1, task};
    lineage_of(namesakes, name)->latest = task;
    return task;
}

Ident namesakes_latest(const Namesakes *namesakes, Ident name)
{
    return (size_t)name < namesakes->lineages.count ? namesakes->lineages.items[name].latest : 0;
}

void namesakes_await_retry(Namesakes *namesakes, Ident name, int32_t try, Failure failure)
{
    int32_t key[] = {name, try};
    int32_t number = dict_add(&namesakes->queue_keys, DICT_KEY(key), NULL);

    array_reach(&namesakes->queues, number, (FailureQueue){0});
    array_push(&namesakes->failures, failure);

    FailureQueue *queue = &namesakes->queues.items[number];
    int32_t place = (int32_t)namesakes->failures.count;
    *(queue->first ? &namesakes->failures.items[queue->last - 1].next : &queue->first) = place;
    queue->last = place;
}

static Ident take_oldest(Namesakes *namesakes, Ident name, int32_t try, int64_t ready_ns,
                         bool must_lack_exit_code)
{
    int32_t key[] = {name, try};
    int32_t number = dict_find(&namesakes->queue_keys, DICT_KEY(key));

    if (number == 0 || namesakes->queues.items[number].first == 0)
        return 0;

    FailureQueue *queue = &namesakes->queues.items[number];
    const Failure *oldest = &namesakes->failures.items[queue->first - 1];
    if (oldest->end_ns > ready_ns || (must_lack_exit_code && oldest->has_exit_code))
        return 0;
    queue->first = oldest->next;
    return oldest->task;
}

Ident namesakes_take_retried(Namesakes *namesakes, Ident name, int32_t try, int64_t ready_ns)
{
    if (try == 0)
        return take_oldest(namesakes, name, 0, ready_ns, false);

    /* An attempt that never got to exit, as on a machine that was taken back, keeps its number. */
    Ident task = try > 1 ? take_oldest(namesakes, name, try - 1, INT64_MAX, false) : 0;
    return task ? task : take_oldest(namesakes, name, try, ready_ns, true);
}

void namesakes_free(Namesakes *namesakes)
{
    free(namesakes->lineages.items);
    dict_free(&namesakes->queue_keys);
    free(namesakes->queues.items);
    free(namesakes->failures.items);
}
