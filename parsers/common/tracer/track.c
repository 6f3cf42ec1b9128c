#include "parsers/common/tracer/track.h"

/* Besides a batch's own, for the context of calls that end in the next. */
#define INSTANTS_CARRIED 100

static int compare_seq(const void *seq, const void *call)
{
    return COMPARE(*(const int64_t *)seq, ((const Call *)call)->seq);
}

/* This batch's calls have no gaps, so most need no search. */
Call *track_call(const Track *track, int64_t seq)
{
    if (track->calls.count == 0 || seq == NONE)
        return NULL;

    Call *last = array_last(&track->calls);
    size_t back = (size_t)(last->seq - seq);
    if (back < track->calls.count && (last - back)->seq == seq)
        return last - back;
    return bsearch(&seq, track->calls.items, track->calls.count, sizeof(Call), compare_seq);
}

Window track_keep_with_context(Track *track, Call *call)
{
    Window window = {call->record.time_ns, call->record.time_ns + call->dur_ns};

    for (int64_t seq = call->seq - NEIGHBOURS; seq <= call->seq + NEIGHBOURS; seq++) {
        Call *near = track_call(track, seq);

        if (near != NULL) {
            near->is_kept = true;
            window.from_ns = earlier(window.from_ns, near->record.time_ns);
            window.to_ns = later(window.to_ns, near->record.time_ns);
        }
    }
    track->keeps_until_seq = later(track->keeps_until_seq, call->seq + NEIGHBOURS);
    while ((call = track_call(track, call->caller)) != NULL)
        call->is_kept = true;
    return window;
}

void track_settle_calls(Track *track, Outlet outlet, bool is_final)
{
    Call *calls = track->calls.items;
    size_t count = track->calls.count, held = 0, next_open = 0;
    int64_t holds_until_seq = 0;

    for (size_t i = 0; i < count; i++) {
        Call *call = &calls[i];

        while (next_open < count && (next_open < i || calls[next_open].has_left))
            next_open++;
        if (!call->has_left)
            holds_until_seq = call->seq + NEIGHBOURS;
        if (call->is_kept && call->has_left && !call->is_written) {
            outlet.keep_call(outlet.context, call);
            call->is_written = true;
        }

        bool may_be_context = call->seq <= holds_until_seq || i + NEIGHBOURS >= count ||
                              (next_open < count && calls[next_open].seq - call->seq <= NEIGHBOURS);
        if (may_be_context && !is_final)
            calls[held++] = *call;
        else if (!call->is_kept && call->dur_ns != NONE)
            outlet.drop_call(outlet.context, call);
    }
    track->calls.count = held;
    array_shrink(&track->calls);
}

static int compare_windows(const void *a, const void *b)
{
    return COMPARE(((const Window *)a)->from_ns, ((const Window *)b)->from_ns);
}

/* The reading of each counter as a window opens is the state of the machine. */
static void keep_readings(const Track *track, Totals *totals, Outlet outlet)
{
    array_each(index, &track->counters) {
        Total *total = &totals->all.items[*index];

        if (!total->is_latest_kept)
            outlet.keep_instant(outlet.context, &total->latest);
        total->is_latest_kept = true;
    }
}

static void pass_instant(const Record *record, Totals *totals, Outlet outlet, bool is_kept)
{
    if (is_kept)
        outlet.keep_instant(outlet.context, record);
    if (record->type != RECORD_COUNTER)
        return;

    int32_t index = totals_find(totals, record);
    totals->all.items[index].latest = *record;
    totals->all.items[index].is_latest_kept = is_kept;
}

void track_settle_instants(Track *track, Totals *totals, Outlet outlet, bool is_final)
{
    const Window *windows = track->windows.items;
    size_t next = 0, held = 0, count = track->instants.count;
    size_t carried = is_final ? 0 : track->new_instants + INSTANTS_CARRIED;
    int64_t until_ns = INT64_MIN;

    if (track->windows.count > 0)
        qsort(track->windows.items, track->windows.count, sizeof(Window), compare_windows);
    for (size_t i = 0; i < count; i++) {
        Record record = track->instants.items[i];

        for (; next < track->windows.count && windows[next].from_ns <= record.time_ns; next++) {
            keep_readings(track, totals, outlet);
            until_ns = later(until_ns, windows[next].to_ns);
        }
        if (record.time_ns > until_ns && next == track->windows.count && i + carried >= count)
            track->instants.items[held++] = record;
        else
            pass_instant(&record, totals, outlet, record.time_ns <= until_ns);
    }
    if (next < track->windows.count)
        keep_readings(track, totals, outlet);
    track->instants.count = held;
    track->windows.count = track->new_instants = 0;
    array_shrink(&track->instants);
}

void track_free(Track *track)
{
    free(track->calls.items);
    free(track->instants.items);
    free(track->windows.items);
    free(track->counters.items);
    free(track->past.entries.items);
}
