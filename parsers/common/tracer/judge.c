#include "parsers/common/tracer/judge.h"

/* The reserves share this many calls by how often their functions are called. */
#define RESERVED_CALLS 100000
#define LEAST_ROOM 16

/* A model is fitted again when it has grown by one part in so many. */
#define REFIT_SHARE 3

/* A function's slowest call is a suspect, and so many if they are also twice its median. */
#define MOST_SUSPECTS 16

int32_t judge_model(Judge *judge, Ident program, Ident function)
{
    Ident key[] = {program, function};
    bool added;
    int32_t number = dict_add(&judge->keys, DICT_KEY(key), &added);

    if (added) {
        array_push(&judge->models, (Model){program, function, .cut_ns = INFINITY});
        array_push(&judge->dockets, (Docket){.room = LEAST_ROOM});
    }
    return number - 1;
}

static int64_t *count_of_bin(Model *model, int32_t bin)
{
    size_t count = model->counts.count;

    if (count > 0 && bin < model->first_bin) {
        size_t more = (size_t)(model->first_bin - bin);

        array_reach(&model->counts, count + more - 1, 0);
        memmove(model->counts.items + more, model->counts.items, count * sizeof(int64_t));
        memset(model->counts.items, 0, more * sizeof(int64_t));
    }
    if (count == 0 || bin < model->first_bin)
        model->first_bin = bin;
    array_reach(&model->counts, bin - model->first_bin, 0);
    return &model->counts.items[bin - model->first_bin];
}

void judge_count(Judge *judge, const Call *call)
{
    double doublings = log2(1 + (double)call_exclusive_ns(call));

    ++*count_of_bin(&judge->models.items[call->model], (int32_t)(BINS_PER_DOUBLING * doublings));
    judge->dockets.items[call->model].calls++;
    judge->calls++;
}

/* ---- The reserve ---- */

static void push(Calls *heap, const Call *call)
{
    size_t at = heap->count;

    array_push(heap, *call);
    for (; at > 0 && call_exclusive_ns(&heap->items[(at - 1) / 2]) > call_exclusive_ns(call);
         at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = *call;
}

static Call pop_quickest(Calls *heap)
{
    Call *calls = heap->items, quickest = calls[0], last = calls[--heap->count];
    size_t at = 0;

    for (size_t below; (below = 2 * at + 1) < heap->count; at = below) {
        below += below + 1 < heap->count &&
                 call_exclusive_ns(&calls[below + 1]) < call_exclusive_ns(&calls[below]);
        if (call_exclusive_ns(&calls[below]) >= call_exclusive_ns(&last))
            break;
        calls[at] = calls[below];
    }
    calls[at] = last;
    return quickest;
}

void judge_reserve(Judge *judge, const Call *call)
{
    Docket *docket = &judge->dockets.items[call->model];

    if (docket->reserve.count >= docket->room) {
        if (call_exclusive_ns(call) <= call_exclusive_ns(docket->reserve.items))
            return;
        pop_quickest(&docket->reserve);
    }
    push(&docket->reserve, call);
    docket->slowest_ns = later(docket->slowest_ns, call_exclusive_ns(call));
}

static void trim(Docket *docket, size_t room)
{
    docket->room = room;
    while (docket->reserve.count > room)
        pop_quickest(&docket->reserve);
    array_shrink(&docket->reserve);
}

void judge_release(Judge *judge, Calls *out)
{
    for (size_t i = 0; i < judge->models.count; i++) {
        Docket *docket = &judge->dockets.items[i];
        Calls held = docket->reserve;

        if ((double)docket->slowest_ns <= judge->models.items[i].cut_ns)
            continue;
        docket->reserve = (Calls){0};
        docket->slowest_ns = 0;
        array_each(call, &held) {
            if (judge_flags(judge, call))
                array_push(out, *call);
            else
                judge_reserve(judge, call);
        }
        docket->has_anomaly = true;
        free(held.items);
    }
}

void judge_release_suspects(Judge *judge, Calls *out)
{
    for (size_t i = 0; i < judge->models.count; i++) {
        Docket *docket = &judge->dockets.items[i];

        trim(docket, MOST_SUSPECTS);
        while (docket->reserve.count > 0) {
            Call call = pop_quickest(&docket->reserve);

            if (docket->reserve.count == 0 ||
                (double)call_exclusive_ns(&call) > 2 * judge->models.items[i].median_ns)
                array_push(out, call);
        }
    }
}

/* ---- The models ---- */

void judge_fit(Judge *judge, Screen *screen, Sink *sink, bool is_final)
{
    bool is_any_due = false;
    Error error;

    for (size_t i = 0; i < judge->models.count; i++) {
        Model *model = &judge->models.items[i];
        Docket *docket = &judge->dockets.items[i];
        int64_t growth = docket->calls - docket->fitted_calls;
        bool has_grown = isinf(model->cut_ns) || growth * REFIT_SHARE >= docket->fitted_calls;

        model->is_due = screen != NULL && docket->calls > 0 && (is_final || (growth && has_grown));
        docket->fitted_calls = model->is_due ? docket->calls : docket->fitted_calls;
        is_any_due |= model->is_due;
        trim(docket,
             (size_t)(LEAST_ROOM + RESERVED_CALLS * docket->calls / later(1, judge->calls)));
    }
    if (is_any_due && !sink_has_failed(sink) &&
        !screen->fit(screen->context, sink, &judge->models, &error))
        sink_fail(sink, &error);
}

int64_t judge_emit(const Judge *judge, Sink *sink)
{
    int64_t missed = 0;

    for (size_t i = 0; i < judge->models.count; i++) {
        const Model *model = &judge->models.items[i];
        Event event = event_new("runsilo.model", KIND_SPAN_MODEL, NONE, (Place){0});

        if (model->calls == 0)
            continue;
        event.peer = model->program;
        event.data = model->function;
        event.seq = model->calls;
        event.ref = model->beyond_cut;
        event.value = model->tail_ns;
        sink_number(sink, span_of("median"), model->median_ns);
        sink_emit(sink, &event);
        missed += later(0, model->beyond_cut - judge->dockets.items[i].kept_anomalies);
    }
    return missed;
}

void judge_free(Judge *judge)
{
    array_each(model, &judge->models)
        free(model->counts.items);
    array_each(docket, &judge->dockets)
        free(docket->reserve.items);
    free(judge->models.items);
    free(judge->dockets.items);
    dict_free(&judge->keys);
}
