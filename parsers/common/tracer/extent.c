#include "parsers/common/tracer/extent.h"

#include "base/clock.h"

/*
 * A profiler that has lost a stamp writes 0, which on a clock that counts from boot is only days
 * away. It is absurd if the rest of the trace starts this late, and this many of its lengths later.
 */
#define LEAST_WAIT_AFTER_ZERO MINUTE
#define LEAST_LENGTHS_AFTER_ZERO 10

static void widen(Bounds *bounds, Bounds by)
{
    if (by.is_set)
        *bounds = !bounds->is_set ? by
                                  : (Bounds){true, earlier(bounds->first_ns, by.first_ns),
                                             later(bounds->last_ns, by.last_ns)};
}

static void join(Extent *extent, const Extent *other)
{
    widen(&extent->all, other->all);
    widen(&extent->in_graph, other->in_graph);
}

static int64_t end_of(const Record *record)
{
    return record->time_ns + (record->type == RECORD_SLICE ? record->dur_ns : 0);
}

static bool is_at_zero(const Record *record)
{
    return record->time_ns == 0 && end_of(record) == 0 && record->type != RECORD_START &&
           record->type != RECORD_END && record->type != RECORD_COUNTER;
}

static void add_instant(Extent *extent, int64_t ns, bool is_in_graph)
{
    join(extent, &(Extent){{true, ns, ns}, {is_in_graph, ns, ns}});
}

void extents_add(Extents *extents, const Record *record, bool is_in_graph)
{
    int64_t ends[] = {record->time_ns, end_of(record)};

    if (is_at_zero(record)) {
        add_instant(&extents->at_zero, 0, is_in_graph);
        return;
    }
    for (size_t i = 0; i < LENGTH(ends); i++) {
        census_add(&extents->census, ends[i]);
        add_instant(&extents->periods[era_period_of(ends[i])], ends[i], is_in_graph);
    }
}

void extents_settle(Extents *extents)
{
    const Bounds *rest = &extents->whole.all;
    Era era = extents->era = era_of(&extents->census);

    extents->whole = (Extent){0};
    for (int period = era.first; period <= era.last; period++)
        join(&extents->whole, &extents->periods[period]);
    extents->is_zero_absurd =
        rest->first_ns > LEAST_WAIT_AFTER_ZERO &&
        rest->first_ns / LEAST_LENGTHS_AFTER_ZERO > rest->last_ns - rest->first_ns;
    if (!extents->is_zero_absurd)
        join(&extents->whole, &extents->at_zero);
}

bool extents_hold(const Extents *extents, const Record *record)
{
    if (is_at_zero(record))
        return !extents->is_zero_absurd;
    return era_holds(extents->era, record->time_ns) && era_holds(extents->era, end_of(record));
}
