#include "parsers/common/tracer/totals.h"

#include "parsers/common/tracer/tracer.h"

/* Pébay's update, which stays accurate where sums of powers would cancel. */
void moments_add(Moments *moments, double value)
{
    double n = (double)++moments->count, delta = value - moments->mean, step = delta / n;
    double gain = delta * step * (n - 1);

    moments->m4 += gain * step * step * (n * n - 3 * n + 3) + 6 * step * step * moments->m2 -
                   4 * step * moments->m3;
    moments->m3 += gain * step * (n - 2) - 3 * step * moments->m2;
    moments->m2 += gain;
    moments->mean += step;
    moments->sum += value;
    moments->least = n == 1 || value < moments->least ? value : moments->least;
    moments->most = n == 1 || value > moments->most ? value : moments->most;
}

int32_t totals_find(Totals *totals, const Record *record)
{
    int32_t key[] = {record->lane, record->name,
                     record->type == RECORD_COUNTER ? record->group : -1};
    bool added;
    int32_t number = dict_add(&totals->keys, DICT_KEY(key), &added);

    if (added)
        array_push(&totals->all, (Total){*record, .is_latest_kept = true});
    return number - 1;
}

static void add_moments(Sink *sink, const Moments *moments, const char *const keys[])
{
    const double values[] = {moments->least, moments->most, moments->m2, moments->m3, moments->m4};

    for (size_t i = 0; i < LENGTH(values); i++)
        sink_number(sink, span_of(keys[i]), values[i]);
}

static void emit_total(Tracer *tracer, const Total *total, int64_t slot)
{
    bool is_counter = total->latest.type == RECORD_COUNTER;
    Event event =
        tracer_event(tracer, &total->latest, is_counter ? KIND_COUNTER_TOTAL : KIND_SPAN_TOTAL);
    Sink *sink = tracer->sink;

    event.name = span_of("runsilo.total");
    event.slot = slot;
    event.time_ns = NONE;
    event.place = (Place){0};
    event.seq = total->own.count;
    event.value = total->own.sum;
    add_moments(sink, &total->own, (const char *[]){"min", "max", "m2", "m3", "m4"});
    if (is_counter) {
        event.peer = total->latest.group;
        sink_number(sink, span_of("last"), total->last);
    } else {
        event.ref = total->entries - total->own.count;
        sink_number(sink, span_of("inclusive"), (double)total->outermost_ns);
        sink_number(sink, span_of("isum"), total->inclusive.sum);
        add_moments(sink, &total->inclusive, (const char *[]){"imin", "imax", "im2", "im3", "im4"});
    }
    sink_emit(sink, &event);
}

void totals_emit(Totals *totals, Tracer *tracer)
{
    array_each(total, &totals->all) {
        if (total->is_changed)
            emit_total(tracer, total, feed_slot(SLOT_OF_TOTAL, total - totals->all.items));
        total->is_changed = false;
    }
}

void totals_free(Totals *totals)
{
    dict_free(&totals->keys);
    free(totals->all.items);
}
