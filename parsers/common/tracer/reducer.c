#include "parsers/common/tracer/reducer.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/files.h"
#include "input/spool.h"
#include "parsers/common/tracer/tracer.h"

/* Of a lane, for the context of calls that end in the next batch. */
#define INSTANTS_CARRIED 100

typedef struct {
    Record record;
    int64_t seq, caller, index;
    int64_t dur_ns, inner_ns;
    int64_t outermost_before_ns; /* of its function's total, when it was entered */
    int32_t total;
    int32_t left_in; /* the batch, from 1, or 0 while it is open */
    bool is_kept, is_written;
} Call;

/* A stretch of time whose instants are kept. */
typedef struct {
    int64_t from_ns, to_ns;
} Window;

typedef struct {
    ARRAY(Call) calls; /* by seq: this batch's, and earlier ones that may yet be context */
    int64_t keeps_until_seq;
    ARRAY(Record) instants;
    size_t new_instants;
    ARRAY(Window) windows;
    ARRAY(int32_t) counters; /* their totals */
} Track;

typedef struct {
    Lane lane;
    int64_t seq;
} CallId;

typedef ARRAY(CallId) CallIds;

struct Reducer {
    Tracer *tracer;
    Screen *screen;
    ARRAY(Track) tracks; /* by lane */
    Totals totals;
    Dict models; /* of a program and a function */
    Samples samples;
    CallIds sampled, submitted;
    int32_t batch;
    size_t new_instants;
    int64_t calls, kept_calls;

    /* What is kept waits here until the trace ends, because lanes may be named last. */
    FILE *kept;
};

Reducer *reducer_new(Tracer *tracer, Screen *screen)
{
    Reducer *reducer = xcalloc(1, sizeof(*reducer));
    Spool spool;
    Error error;

    *reducer = (Reducer){tracer, screen, .batch = 1};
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

static int compare_seq(const void *seq, const void *call)
{
    return COMPARE(*(const int64_t *)seq, ((const Call *)call)->seq);
}

/* Null if it is no longer held. This batch's calls have no gaps, so most need no search. */
static Call *call_numbered(const Track *track, int64_t seq)
{
    if (track->calls.count == 0 || seq == NONE)
        return NULL;

    Call *last = array_last(&track->calls);
    size_t back = (size_t)(last->seq - seq);
    if (back < track->calls.count && (last - back)->seq == seq)
        return last - back;
    return bsearch(&seq, track->calls.items, track->calls.count, sizeof(Call), compare_seq);
}

static void write_kept(Reducer *reducer, const Call *call)
{
    if (reducer->kept != NULL)
        fwrite(call, sizeof(*call), 1, reducer->kept);
}

static void keep_with_context(Reducer *reducer, CallId id)
{
    Track *everywhere = track_of(reducer, 0), *track = &reducer->tracks.items[id.lane];
    Call *call = call_numbered(track, id.seq);
    Window window = {INT64_MAX, INT64_MIN};

    for (int64_t seq = id.seq - NEIGHBOURS; seq <= id.seq + NEIGHBOURS; seq++) {
        Call *near = call_numbered(track, seq);

        if (near != NULL) {
            near->is_kept = true;
            window.from_ns = earlier(window.from_ns, near->record.time_ns);
            window.to_ns =
                later(window.to_ns, near->record.time_ns + (near == call ? near->dur_ns : 0));
        }
    }
    track->keeps_until_seq = later(track->keeps_until_seq, id.seq + NEIGHBOURS);
    while (call != NULL && (call = call_numbered(track, call->caller)) != NULL)
        call->is_kept = true;
    array_push(&track->windows, window);
    array_push(&everywhere->windows, window);
}

static bool is_judged(const Reducer *reducer, const Call *call)
{
    return call->left_in != 0 && call->left_in < reducer->batch;
}

/* Writes out the kept calls that have ended, and holds on to those around any not yet judged. */
static void settle_calls(Reducer *reducer, Track *track)
{
    Call *calls = track->calls.items;
    size_t count = track->calls.count, held = 0, next_open = 0;
    int64_t holds_until_seq = 0;

    for (size_t i = 0; i < count; i++) {
        Call *call = &calls[i];

        while (next_open < count && (next_open < i || is_judged(reducer, &calls[next_open])))
            next_open++;
        if (!is_judged(reducer, call))
            holds_until_seq = call->seq + NEIGHBOURS;
        if (call->is_kept && call->left_in != 0 && !call->is_written) {
            write_kept(reducer, call);
            call->is_written = true;
            reducer->kept_calls += call->dur_ns != NONE;
        }
        if (call->seq <= holds_until_seq || i + NEIGHBOURS >= count ||
            (next_open < count && calls[next_open].seq - call->seq <= NEIGHBOURS))
            calls[held++] = *call;
    }
    track->calls.count = held;
}

static int compare_windows(const void *a, const void *b)
{
    return COMPARE(((const Window *)a)->from_ns, ((const Window *)b)->from_ns);
}

/* The reading of each counter as a window opens is the state of the machine. */
static void keep_readings(Reducer *reducer, const Track *track)
{
    array_each(index, &track->counters) {
        Total *total = &reducer->totals.all.items[*index];

        if (!total->is_latest_kept)
            write_kept(reducer, &(Call){total->latest});
        total->is_latest_kept = true;
    }
}

static void count_instant(Reducer *reducer, Track *track, const Record *record, bool is_kept)
{
    if (is_kept)
        write_kept(reducer, &(Call){*record});
    if (record->type != RECORD_COUNTER)
        return;

    int32_t index = totals_find(&reducer->totals, record);
    Total *total = &reducer->totals.all.items[index];
    if (total->own.count == 0)
        array_push(&track->counters, index);
    moments_add(&total->own, record->value);
    total->latest = *record;
    total->is_latest_kept = is_kept;
}

static void settle_instants(Reducer *reducer, Track *track, size_t carried)
{
    const Window *windows = track->windows.items;
    size_t next = 0, held = 0, count = track->instants.count;
    int64_t until_ns = INT64_MIN;

    if (track->windows.count > 0)
        qsort(track->windows.items, track->windows.count, sizeof(Window), compare_windows);
    for (size_t i = 0; i < count; i++) {
        Record record = track->instants.items[i];

        for (; next < track->windows.count && windows[next].from_ns <= record.time_ns; next++) {
            keep_readings(reducer, track);
            until_ns = later(until_ns, windows[next].to_ns);
        }
        if (record.time_ns > until_ns && next == track->windows.count && i + carried >= count)
            track->instants.items[held++] = record;
        else
            count_instant(reducer, track, &record, record.time_ns <= until_ns);
    }
    if (next < track->windows.count)
        keep_readings(reducer, track);
    track->instants.count = held;
    track->windows.count = track->new_instants = 0;
}

/* Deals with the batch that was submitted before, and submits this one. */
static void end_batch(Reducer *reducer, size_t instants_carried)
{
    Screen *screen = reducer->screen;
    Sink *sink = reducer->tracer->sink;
    CallIds judged = reducer->submitted;
    Positions picked = {0};
    Error error;

    if (!sink_has_failed(sink) &&
        ((judged.count > 0 && !screen->collect(screen->context, &picked, &error)) ||
         (reducer->samples.count > 0 &&
          !screen->submit(screen->context, &reducer->samples, &error))))
        sink_fail(sink, &error);
    array_each(position, &picked) {
        if (*position < judged.count)
            keep_with_context(reducer, judged.items[*position]);
    }
    array_each(track, &reducer->tracks) {
        settle_calls(reducer, track);
        settle_instants(reducer, track, track->new_instants + instants_carried);
        array_shrink(&track->calls);
        array_shrink(&track->instants);
    }
    reducer->submitted = reducer->sampled;
    reducer->sampled = judged;
    reducer->samples.count = reducer->sampled.count = reducer->new_instants = 0;
    reducer->batch++;
    free(picked.items);
}

static void add_to_caller(const Track *track, const Call *call)
{
    Call *caller = call_numbered(track, call->caller);

    if (caller != NULL)
        caller->inner_ns += call->dur_ns;
}

void reducer_enter(Reducer *reducer, const Record *record, int64_t seq, int64_t caller)
{
    Track *track = track_of(reducer, record->lane);
    int32_t index = totals_find(&reducer->totals, record);
    Total *total = &reducer->totals.all.items[index];

    if (total->model == 0) {
        Ident key[] = {lanes_program(reducer->tracer->lanes, record->lane), record->name};
        total->model = dict_add(&reducer->models, DICT_KEY(key), NULL);
    }
    array_push(&track->calls, (Call){*record, seq, caller, total->entries++, record->dur_ns,
                                     .outermost_before_ns = total->outermost_ns, .total = index,
                                     .is_kept = seq <= track->keeps_until_seq});
    /* A slice may be told to leave only after its caller has. */
    if (record->type == RECORD_SLICE)
        add_to_caller(track, array_last(&track->calls));
}

void reducer_leave(Reducer *reducer, Lane lane, int64_t seq, int64_t dur_ns)
{
    Track *track = track_of(reducer, lane);
    Call *call = call_numbered(track, seq);

    if (call == NULL)
        return;
    call->left_in = reducer->batch;
    call->dur_ns = dur_ns;
    if (dur_ns == NONE)
        return;
    if (call->record.type != RECORD_SLICE)
        add_to_caller(track, call);

    Total *total = &reducer->totals.all.items[call->total];
    int64_t exclusive_ns = later(0, dur_ns - call->inner_ns);

    /* This takes back what calls of the same function inside it have added. */
    total->outermost_ns = call->outermost_before_ns + dur_ns;
    moments_add(&total->own, (double)exclusive_ns);
    moments_add(&total->inclusive, (double)dur_ns);
    array_push(&reducer->samples, (Sample){total->model, exclusive_ns});
    array_push(&reducer->sampled, (CallId){lane, seq});
    reducer->calls++;
    if (reducer->samples.count >= reducer->screen->batch)
        end_batch(reducer, INSTANTS_CARRIED);
}

void reducer_add_instant(Reducer *reducer, const Record *record)
{
    Track *track = track_of(reducer, record->lane);

    array_push(&track->instants, *record);
    track->new_instants++;
    if (++reducer->new_instants >= 2 * reducer->screen->batch)
        end_batch(reducer, INSTANTS_CARRIED);
}

static void emit_call(Tracer *tracer, const Call *call)
{
    Event event = tracer_event(tracer, &call->record, KIND_SPAN_KEPT);

    event.dur_ns = call->dur_ns;
    event.seq = call->seq;
    event.ref = call->caller;
    event.value = call->dur_ns == NONE ? NAN : (double)later(0, call->dur_ns - call->inner_ns);
    sink_number(tracer->sink, span_of("index"), (double)call->index);
    sink_emit(tracer->sink, &event);
}

static void emit_kept(Reducer *reducer)
{
    FILE *file = reducer->kept;
    bool ok = fseek(file, 0, SEEK_SET) == 0;
    Error error;

    for (Call call; ok && fread(&call, sizeof(call), 1, file) == 1;) {
        if (call.seq > 0)
            emit_call(reducer->tracer, &call);
        else
            tracer_emit_instant(reducer->tracer, &call.record);
    }
    if (!ok || ferror(file)) {
        error_set_errno(&error, "cannot hold the kept calls in %s", temporary_folder());
        sink_fail(reducer->tracer->sink, &error);
    }
    fclose(file);
}

static void emit_models(Reducer *reducer)
{
    Sink *sink = reducer->tracer->sink;
    Models models = {0};
    Error error;

    if (!sink_has_failed(sink) && !reducer->screen->list(reducer->screen->context, &models, &error))
        sink_fail(sink, &error);
    array_each(model, &models) {
        Event event = event_new("runsilo.model", KIND_SPAN_MODEL, NONE, (Place){0});
        Ident key[2];

        memcpy(key, dict_key(&reducer->models, model->number).data, sizeof(key));
        event.peer = key[0];
        event.data = key[1];
        event.seq = model->calls;
        event.value = model->tail_ns;
        sink_number(sink, span_of("median"), model->median_ns);
        sink_emit(sink, &event);
    }
    free(models.items);
}

void reducer_finish(Reducer *reducer)
{
    end_batch(reducer, INSTANTS_CARRIED);
    end_batch(reducer, 0);
    if (reducer->kept != NULL)
        emit_kept(reducer);
    emit_models(reducer);
    totals_finish(&reducer->totals, reducer->tracer);
    sink_note(reducer->tracer->sink, "reduced",
              "kept %" PRId64 " of %" PRId64 " calls (%.3g%%): anomalies, their context and normal "
              "examples. The rest were dropped, and count only in the totals",
              reducer->kept_calls, reducer->calls,
              100 * (double)reducer->kept_calls / (double)later(1, reducer->calls));
    array_each(track, &reducer->tracks) {
        free(track->calls.items);
        free(track->instants.items);
        free(track->windows.items);
        free(track->counters.items);
    }
    free(reducer->tracks.items);
    free(reducer->samples.items);
    free(reducer->sampled.items);
    free(reducer->submitted.items);
    dict_free(&reducer->models);
    free(reducer);
}
