/* Feeds a trace that is still being written, a batch at a time. */
#include "base/clock.h"
#include "parsers/common/tracer/tracer.h"

#define BATCH_PERIOD SECOND
#define FIRST_BATCH_AFTER (300 * MILLISECOND)

void batches_join(Tracer *tracer, const Record *first)
{
    const Lanes *lanes = tracer->lanes;
    Feed *feed = tracer->feed;
    uint64_t facts[] = {
        (uint64_t)first->time_ns,
        first->name ? hash_bytes(sink_ident_value(tracer->sink, first->name)) : 0,
        first->lane ? hash_bytes(dict_key(&lanes->thread_ids, first->lane)) : 0,
    };
    Span rank = lanes->processes.count > 0 ? lanes->processes.items[0].rank : feed->rank;
    Error error;

    if (!feed->join(feed->context, hash_bytes(DICT_KEY(facts)), rank,
                    &tracer->batching.stored_calls, &error))
        sink_fail(tracer->sink, &error);
    tracer->batching.due_ns = clock_monotonic() + FIRST_BATCH_AFTER;
}

bool tracer_is_behind(const Tracer *tracer)
{
    return reducer_calls(tracer->reducer) < tracer->batching.stored_calls;
}

/* All batches are on the clock that the first was on, even if the trace gives a base later. */
void batches_prepare(Tracer *tracer)
{
    Batching *batching = &tracer->batching;

    if (!batching->is_offset_used)
        batching->offset_ns = tracer_counts_from_1970(tracer) ? 0 : tracer->offset_ns;
    tracer->offset_ns = batching->offset_ns;
    extents_settle(&tracer->extents);
    if (!batching->is_offset_used) {
        tracer_tell_clock(tracer);
        sink_remark(
            tracer->sink, "reduced",
            "its collectors keep anomalies, their context and normal examples. The rest were "
            "dropped, and count only in the totals");
    }
    batching->is_offset_used = true;
    lanes_declare_so_far(tracer->lanes, tracer->sink);
}

void batches_commit(Tracer *tracer, StreamState state)
{
    Bounds all = tracer->extents.whole.all;
    Standing standing = {all.first_ns + tracer->offset_ns, all.last_ns + tracer->offset_ns,
                         reducer_calls(tracer->reducer), state};
    Error error;

    if (tracer->records > 0 && !sink_has_failed(tracer->sink) &&
        !tracer->feed->commit(tracer->feed->context, standing, &error))
        sink_fail(tracer->sink, &error);
}

static void feed_batch(Tracer *tracer)
{
    tracer->batching.committed_records = tracer->records;
    tracer_release_stretch(tracer, 0);
    if (!tracer_is_behind(tracer)) {
        batches_prepare(tracer);
        reducer_emit_so_far(tracer->reducer);
        batches_commit(tracer, STREAM_GOES_ON);
    }
    /* Counted from here, so that a busy server gets fewer and larger batches. */
    tracer->batching.due_ns = clock_monotonic() + BATCH_PERIOD;
}

bool tracer_awaits_more(void *context, int64_t still_ns)
{
    Tracer *tracer = context;
    int64_t idle_ns = tracer->feed->idle_ns;

    if (tracer->records > tracer->batching.committed_records &&
        clock_monotonic() >= tracer->batching.due_ns)
        feed_batch(tracer);
    if (sink_has_failed(tracer->sink) || (tracer->ending == END_SEEN && !tracer->is_piped))
        return false;
    if (idle_ns == 0 && tracer->ending == END_UNMARKED && !tracer->is_piped)
        idle_ns = UNMARKED_IDLE_SECONDS * SECOND;
    return idle_ns == 0 || still_ns < idle_ns;
}
