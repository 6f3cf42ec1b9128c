/*
 * Emits a trace that is still being written, and keeps all of it. The latest records are held back
 * and only drafted, since a caller that is written when it ends comes before them.
 */
#include "base/clock.h"
#include "parsers/common/tracer/tracer.h"

/* So many are held at first, and eight times as many each time that this has proved too few. */
#define FEWEST_HELD ((int64_t)1 << 12)
#define MOST_RESTARTS 10

static bool have_same_basis(const Basis *a, const Basis *b)
{
    return a->offset_ns == b->offset_ns && a->is_zero_absurd == b->is_zero_absurd &&
           a->workers == b->workers;
}

static Basis basis_of(const Tracer *tracer, size_t lanes)
{
    Span workers = {tracer->lanes ? (const char *)tracer->lanes->workers.items : NULL,
                    lanes * sizeof(Ident)};

    return (Basis){tracer->offset_ns, tracer->extents.is_zero_absurd, lanes,
                   lanes > 0 ? hash_bytes(workers) : 0};
}

/* A lane's name, for one, changes when a second process appears. */
static void check_basis(Tracer *tracer)
{
    Drafting *drafting = &tracer->drafting;
    Basis now = basis_of(tracer, drafting->basis.lanes);

    if (tracer->extents.era.is_bounded ||
        (drafting->has_settled && !have_same_basis(&drafting->basis, &now)))
        sink_start_over(tracer->sink);
    drafting->basis = basis_of(tracer, tracer->lanes ? tracer->lanes->workers.count : 0);
}

/* Gives the time before which all is settled. */
static int64_t emit_activities(Tracer *tracer)
{
    Drafting *drafting = &tracer->drafting;
    int64_t most_held = FEWEST_HELD << 3 * earlier(drafting->restarts, MOST_RESTARTS);
    int64_t horizon_ns = INT64_MIN;
    Sorter *waiting = tracer->activities;
    Record record;

    for (int64_t left = sorter_count(waiting); left > most_held && sorter_next(waiting, &record);
         left--) {
        activities_add(tracer, &record);
        horizon_ns = record.time_ns;
        drafting->has_settled = true;
    }

    SavedActivities *saved = activities_save(tracer);
    sink_draft(tracer->sink, true);
    tracer->activities = sorter_new(tracer->sink, activities_compare, TRACER_BATCH);
    while (sorter_next(waiting, &record)) {
        activities_add(tracer, &record);
        sorter_add(tracer->activities, &record);
    }
    activities_close(tracer);
    activities_restore(tracer, saved);
    sorter_free(waiting);
    return horizon_ns;
}

/* Halves of one key, up to where every send among them has been received. */
typedef struct {
    ARRAY(Record) halves;
    int64_t sends, receives;
} Exchange;

typedef struct {
    int64_t horizon_ns;
    Sorter *settled, *drafted, *open;
} Parting;

static bool is_answered(const Exchange *exchange)
{
    return exchange->sends > 0 && exchange->receives >= exchange->sends;
}

static bool continues(const Exchange *exchange, const Record *half)
{
    const Record *last = array_last(&exchange->halves);

    return last->scope == half->scope && last->key == half->key &&
           !(is_answered(exchange) && half->type <= RECORD_OFFER);
}

static void part_with(Parting *parting, Exchange *exchange)
{
    const Record *last = array_last(&exchange->halves);
    bool is_settled = is_answered(exchange) && last->type == RECORD_RECEIVE &&
                      last->time_ns < parting->horizon_ns;

    array_each(half, &exchange->halves) {
        sorter_add(is_settled ? parting->settled : parting->drafted, half);
        if (!is_settled)
            sorter_add(parting->open, half);
    }
    exchange->halves.count = 0;
    exchange->sends = exchange->receives = 0;
}

static Parting part_halves(Tracer *tracer, int64_t horizon_ns)
{
    Parting parting = {horizon_ns, sorter_new(tracer->sink, messages_compare, TRACER_BATCH),
                       sorter_new(tracer->sink, messages_compare, TRACER_BATCH),
                       sorter_new(tracer->sink, messages_compare, TRACER_BATCH)};
    Exchange exchange = {0};

    for (Record half; sorter_next(tracer->halves, &half);) {
        if (exchange.halves.count > 0 && !continues(&exchange, &half))
            part_with(&parting, &exchange);
        array_push(&exchange.halves, half);
        exchange.receives += half.type > RECORD_OFFER && exchange.sends > 0;
        exchange.sends += half.type <= RECORD_OFFER;
    }
    if (exchange.halves.count > 0)
        part_with(&parting, &exchange);
    free(exchange.halves.items);
    sorter_free(tracer->halves);
    tracer->halves = parting.open;
    return parting;
}

void tracer_emit_so_far(Tracer *tracer)
{
    Sink *sink = tracer->sink;

    sink_draft(sink, true);
    if (tracer->lanes != NULL)
        lanes_declare(tracer->lanes, sink);
    extents_settle(&tracer->extents);
    check_basis(tracer);
    if (sink_has_failed(sink))
        return;
    memset(tracer->drafted_faults, 0, sizeof(tracer->drafted_faults));
    sink_draft(sink, false);

    Parting parting = part_halves(tracer, emit_activities(tracer));
    sink_draft(sink, false);
    messages_emit(tracer, parting.settled);
    sink_draft(sink, true);
    messages_emit(tracer, parting.drafted);
    tracer_sum_up(tracer);
}
