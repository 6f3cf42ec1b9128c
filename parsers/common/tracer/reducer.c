#include "parsers/common/tracer/reducer.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/files.h"
#include "input/spool.h"
#include "parsers/common/tracer/judge.h"
#include "parsers/common/tracer/tracer.h"
#include "parsers/common/tracer/track.h"

#define BATCH 100000

/* The lanes of a stream share this many entries for the calls that have left them. */
#define PAST_ENTRIES 200000
#define LEAST_PAST_ENTRIES 256

struct Reducer {
    Tracer *tracer;
    ARRAY(Track) tracks; /* by lane */
    Totals totals;
    Tree tree;
    Judge judge;
    size_t new_calls, new_instants;
    int64_t kept_calls;

    /* What is kept waits here until it is emitted, because lanes may be named last. */
    FILE *kept;
    size_t waiting;
};

Reducer *reducer_new(Tracer *tracer)
{
    Reducer *reducer = xcalloc(1, sizeof(*reducer));
    Spool spool;
    Error error;

    *reducer = (Reducer){tracer, .tree = {tracer->sink}};
    if (!spool_make(&spool, NULL, &error) ||
        ((reducer->kept = fdopen(spool.fd, "w+")) == NULL &&
         !fail_errno(&error, "cannot open a file in %s", temporary_folder())))
        sink_fail(tracer->sink, &error);
    return reducer;
}

static Track *track_of(Reducer *reducer, Lane lane)
{
    array_reach(&reducer->tracks, lane, (Track){0});
    return &reducer->tracks.items[lane];
}

/* ---- Ending a batch ---- */

static void keep_call(void *context, const Call *call)
{
    Reducer *reducer = context;

    if (reducer->kept != NULL)
        reducer->waiting += fwrite(call, sizeof(*call), 1, reducer->kept);
}

static void keep_instant(void *context, const Record *record)
{
    keep_call(context, &(Call){*record});
}

static void drop_call(void *context, const Call *call)
{
    judge_reserve(&((Reducer *)context)->judge, call);
}

static void keep_anomalies(Reducer *reducer, Track *track)
{
    array_each(call, &track->calls) {
        if (call->is_anomaly || !judge_flags(&reducer->judge, call) ||
            (!call->has_left && reducer->tracer->feed == NULL))
            continue;

        Window window = track_keep_with_context(track, call);
        array_push(&track->windows, window);
        array_push(&reducer->tracks.items[0].windows, window);
        call->is_anomaly = reducer->judge.dockets.items[call->model].has_anomaly = true;
    }
}

static double distance_from_median(const Judge *judge, const Call *call)
{
    return fabs((double)call_exclusive_ns(call) - judge->models.items[call->model].median_ns);
}

/* With a function's first anomaly goes the call of this batch that is nearest its median. */
static void keep_examples(Reducer *reducer)
{
    Judge *judge = &reducer->judge;
    Call **nearest = xcalloc(judge->models.count + 1, sizeof(Call *));

    array_each(track, &reducer->tracks) {
        array_each(call, &track->calls) {
            const Docket *docket = &judge->dockets.items[call->model];
            Call **best = &nearest[call->model];

            if (docket->has_anomaly && !docket->has_example && call->has_left &&
                call->dur_ns != NONE && !call->is_anomaly &&
                (*best == NULL ||
                 distance_from_median(judge, call) < distance_from_median(judge, *best)))
                *best = call;
        }
    }
    for (size_t i = 0; i < judge->models.count; i++) {
        if (nearest[i] != NULL)
            nearest[i]->is_kept = judge->dockets.items[i].has_example = true;
    }
    free(nearest);
}

static void end_batch(Reducer *reducer, bool is_final)
{
    Tracer *tracer = reducer->tracer;
    Outlet outlet = {reducer, keep_call, drop_call, keep_instant};
    Calls released = {0};

    judge_fit(&reducer->judge, tracer_is_behind(tracer) ? NULL : tracer->screen, tracer->sink,
              is_final);
    judge_release(&reducer->judge, &released);
    array_each(track, &reducer->tracks)
        keep_anomalies(reducer, track);
    keep_examples(reducer);
    array_each(track, &reducer->tracks) {
        track_settle_calls(track, outlet, is_final);
        track_settle_instants(track, &reducer->totals, outlet, is_final);
    }
    if (is_final && tracer->feed != NULL)
        judge_release_suspects(&reducer->judge, &released);
    array_each(call, &released)
        keep_call(reducer, call);
    free(released.items);
    reducer->new_calls = reducer->new_instants = 0;
}

/* ---- Taking calls and instants ---- */

/* A recent record's place in the trace, of which its `order` has only the lower bits. */
static int64_t serial_of(const Tracer *tracer, const Record *record)
{
    return tracer->records - (uint32_t)((uint32_t)tracer->records - record->order);
}

static void add_to_caller(const Track *track, const Call *call, int64_t ns)
{
    Call *caller = track_call(track, call->caller);

    if (caller != NULL)
        caller->inner_ns += ns;
}

void reducer_enter(Reducer *reducer, const Record *record, int64_t seq, int64_t caller)
{
    Track *track = track_of(reducer, record->lane);
    const Call *outer = track_call(track, caller);
    int32_t index = totals_find(&reducer->totals, record);
    Total *total = &reducer->totals.all.items[index];

    if (total->model == 0)
        total->model =
            1 + judge_model(&reducer->judge, lanes_program(reducer->tracer->lanes, record->lane),
                            record->name);
    total->is_changed = true;

    Call call = {
        .record = *record,
        .serial = serial_of(reducer->tracer, record),
        .seq = seq,
        .caller = caller,
        .index = total->entries++,
        .dur_ns = record->type == RECORD_SLICE ? record->dur_ns : NONE,
        .outermost_before_ns = total->outermost_ns,
        .total = index,
        .model = total->model - 1,
        .branch = tree_branch(&reducer->tree, outer ? outer->branch : BRANCH_ROOT, record->name),
        .is_kept = seq <= track->keeps_until_seq,
    };
    /* A slice may be told to leave only after its caller has. */
    if (record->type == RECORD_SLICE)
        add_to_caller(track, &call, call.dur_ns);
    array_push(&track->calls, call);
}

bool reducer_can_place(Reducer *reducer, const Record *slice)
{
    return past_can_place(&track_of(reducer, slice->lane)->past, slice);
}

void reducer_adopt(Reducer *reducer, Lane lane)
{
    Track *track = track_of(reducer, lane);
    Call *call = array_last(&track->calls);
    Adoption adoption = past_adopt(&track->past, &reducer->tree, call);

    call->inner_ns += adoption.inner_ns;
    call->outermost_before_ns -= adoption.same_function_ns;
    add_to_caller(track, call, -adoption.inner_ns);
}

static void add_to_total(Reducer *reducer, const Call *call)
{
    Total *total = &reducer->totals.all.items[call->total];

    /* This takes back what calls of the same function inside it have added. */
    total->outermost_ns = call->outermost_before_ns + call->dur_ns;
    moments_add(&total->own, (double)call_exclusive_ns(call));
    moments_add(&total->inclusive, (double)call->dur_ns);
    total->is_changed = true;
}

void reducer_leave(Reducer *reducer, Lane lane, int64_t seq, int64_t dur_ns)
{
    Track *track = track_of(reducer, lane);
    Call *call = track_call(track, seq);

    if (call == NULL)
        return;
    call->has_left = true;
    call->dur_ns = dur_ns;
    tree_add_call(&reducer->tree, call, 1);
    if (dur_ns == NONE)
        return;
    if (call->record.type != RECORD_SLICE)
        add_to_caller(track, call, dur_ns);
    add_to_total(reducer, call);
    judge_count(&reducer->judge, call);
    if (reducer->tracer->order == ORDER_PIPED)
        past_add(&track->past, call, LEAST_PAST_ENTRIES + PAST_ENTRIES / reducer->tracks.count);
    if (++reducer->new_calls >= BATCH)
        end_batch(reducer, false);
}

void reducer_add_instant(Reducer *reducer, const Record *record)
{
    Track *track = track_of(reducer, record->lane);

    if (record->type == RECORD_COUNTER) {
        int32_t index = totals_find(&reducer->totals, record);
        Total *total = &reducer->totals.all.items[index];

        if (total->own.count == 0)
            array_push(&track->counters, index);
        moments_add(&total->own, record->value);
        total->last = record->value;
        total->is_changed = true;
    }
    array_push(&track->instants, *record);
    track->new_instants++;
    if (++reducer->new_instants >= 2 * (size_t)BATCH)
        end_batch(reducer, false);
}

int64_t reducer_calls(const Reducer *reducer)
{
    return reducer->judge.calls;
}

/* ---- Emitting ---- */

static void emit_call(Reducer *reducer, const Call *call)
{
    Sink *sink = reducer->tracer->sink;
    Event event = tracer_event(reducer->tracer, &call->record, KIND_SPAN_KEPT);

    event.slot = feed_slot(SLOT_OF_RECORD, call->serial);
    event.dur_ns = call->dur_ns;
    event.seq = call->seq;
    event.ref = call->caller;
    event.value = call->dur_ns == NONE ? NAN : (double)call_exclusive_ns(call);
    sink_number(sink, span_of("index"), (double)call->index);
    sink_emit(sink, &event);
    reducer->kept_calls += call->dur_ns != NONE;
    reducer->judge.dockets.items[call->model].kept_anomalies += judge_flags(&reducer->judge, call);
}

static void emit_instant(Tracer *tracer, const Record *record)
{
    Event event = tracer_instant(tracer, record);

    event.slot = feed_slot(SLOT_OF_RECORD, serial_of(tracer, record));
    sink_emit(tracer->sink, &event);
}

static void emit_kept(Reducer *reducer)
{
    FILE *file = reducer->kept;
    bool ok = file == NULL || fseek(file, 0, SEEK_SET) == 0;
    Error error;

    for (Call call; ok && reducer->waiting > 0 && (ok = fread(&call, sizeof(call), 1, file) == 1);
         reducer->waiting--) {
        if (call.seq > 0)
            emit_call(reducer, &call);
        else
            emit_instant(reducer->tracer, &call.record);
    }
    if (file != NULL && (!ok || ferror(file) || fseek(file, 0, SEEK_SET) != 0)) {
        error_set_errno(&error, "cannot hold the kept calls in %s", temporary_folder());
        sink_fail(reducer->tracer->sink, &error);
    }
}

static void emit_totals(Reducer *reducer)
{
    totals_emit(&reducer->totals, reducer->tracer);
    tree_emit(&reducer->tree, reducer->tracer->extents.whole.in_graph.last_ns);
}

/* The calls under way, each before its caller. */
static Calls calls_under_way(const Reducer *reducer)
{
    Calls calls = {0};

    array_each(track, &reducer->tracks) {
        for (size_t i = track->calls.count; i-- > 0;) {
            if (!track->calls.items[i].has_left)
                array_push(&calls, track->calls.items[i]);
        }
    }
    return calls;
}

/* The calls under way count for this batch alone, since more may yet begin inside them. */
void reducer_emit_so_far(Reducer *reducer)
{
    ARRAY(Total) before = {0};

    end_batch(reducer, false);
    emit_kept(reducer);

    Calls open = calls_under_way(reducer);
    array_each(call, &open) {
        array_push(&before, reducer->totals.all.items[call->total]);
        tree_add_call(&reducer->tree, call, 1);
        if (call->dur_ns != NONE)
            add_to_total(reducer, call);
        if (call->is_kept)
            emit_call(reducer, call);
    }
    emit_totals(reducer);
    for (size_t i = before.count; i-- > 0;) {
        reducer->totals.all.items[open.items[i].total] = before.items[i];
        tree_add_call(&reducer->tree, &open.items[i], -1);
    }
    free(before.items);
    free(open.items);
}

static void tell_what_is_kept(Reducer *reducer, int64_t missed)
{
    Sink *sink = reducer->tracer->sink;
    int64_t calls = reducer->judge.calls;

    sink_note(sink, "reduced",
              "kept %" PRId64 " of %" PRId64 " calls (%.3g%%): anomalies, their context and normal "
              "examples. The rest were dropped, and count only in the totals",
              reducer->kept_calls, calls,
              100 * (double)reducer->kept_calls / (double)later(1, calls));
    if (missed > 0)
        sink_note(sink, "missed",
                  "a full load would flag at least %" PRId64 " more, which looked normal when they "
                  "were dropped",
                  missed);
}

void reducer_finish(Reducer *reducer)
{
    Tracer *tracer = reducer->tracer;

    end_batch(reducer, true);
    emit_kept(reducer);
    emit_totals(reducer);
    if (reducer->tree.is_full)
        sink_note(tracer->sink, "paths",
                  "the call tree has the first %d paths; other calls count only in their callers",
                  MOST_BRANCHES);
    /* The models of a collected run are those of all its collectors, and are stored already. */
    if (tracer->feed == NULL)
        tell_what_is_kept(reducer, judge_emit(&reducer->judge, tracer->sink));
}

void reducer_free(Reducer *reducer)
{
    if (reducer == NULL)
        return;
    if (reducer->kept != NULL)
        fclose(reducer->kept);
    array_each(track, &reducer->tracks)
        track_free(track);
    free(reducer->tracks.items);
    totals_free(&reducer->totals);
    tree_free(&reducer->tree);
    judge_free(&reducer->judge);
    free(reducer);
}
