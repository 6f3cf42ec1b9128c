/* Finds the year and the zone that HTCondor's logs leave out. */
#include <sys/stat.h>
#include <time.h>

#include "parsers/common/local_clock.h"
#include "parsers/dagman/records.h"

/* An instant at which the submit host's offset from UTC is known. */
typedef struct {
    int64_t utc_ns, offset_ns;
} Anchor;

typedef ARRAY(Anchor) Anchors;

static int year_of(int64_t ns)
{
    time_t seconds = (time_t)(ns / SECOND);
    struct tm utc;

    gmtime_r(&seconds, &utc);
    return utc.tm_year + 1900;
}

/* The year that puts a date nearest to an instant, or with `is_limit`, just before it. */
static int year_near(Date date, int64_t ns, bool is_limit)
{
    int best = year_of(ns);
    int64_t least = INT64_MAX, local_ns;

    for (date.civil.year = best + 1; date.civil.year >= year_of(ns) - 4; date.civil.year--) {
        if (date_local_ns(&date, &local_ns) && (!is_limit || local_ns <= ns + DAY) &&
            llabs(local_ns - ns) < least) {
            least = llabs(local_ns - ns);
            best = date.civil.year;
        }
    }
    return best;
}

/* 1 if the new year came between two records, and -1 if they are just out of order across it. */
static int years_between(const Record *before, const Record *after)
{
    int months = after->date.civil.month - before->date.civil.month;
    return months < -6 ? 1 : months == 11 ? -1 : 0;
}

/* Spreads the years that some records have to all. False if none has one. */
static bool spread_years(RecordLog *log)
{
    Record *records = log->records.items;
    size_t known = 0;

    array_each(record, &log->records) {
        if (record->date.civil.year == 0 && record->utc_ns != NONE)
            record->date.civil.year = year_near(record->date, record->utc_ns, false);
    }
    while (known < log->records.count && records[known].date.civil.year == 0)
        known++;
    if (known == log->records.count)
        return known == 0;
    for (size_t i = known; i > 0; i--)
        records[i - 1].date.civil.year =
            records[i].date.civil.year - years_between(&records[i - 1], &records[i]);
    for (size_t i = known + 1; i < log->records.count; i++) {
        if (records[i].date.civil.year == 0)
            records[i].date.civil.year =
                records[i - 1].date.civil.year + years_between(&records[i - 1], &records[i]);
    }
    return true;
}

static void find_years(Sink *sink, RecordLogs *logs, int64_t known_ns)
{
    struct stat status;

    array_each(log, logs) {
        if (spread_years(log) && log->records.count > 0)
            date_local_ns(&array_last(&log->records)->date, &known_ns);
    }
    array_each(log, logs) {
        if (spread_years(log))
            continue;

        Date *last = &array_last(&log->records)->date;
        if (known_ns != NONE) {
            last->civil.year = year_near(*last, known_ns, false);
        } else {
            time_t changed = stat(log->file->path, &status) == 0 ? status.st_mtime : 0;

            last->civil.year = year_near(
                *last, (changed > 4L * 366 * 86400 ? changed : time(NULL)) * SECOND, true);
            date_local_ns(last, &known_ns);
            sink_note(sink, "year",
                      "no log gives the year, so %d is taken from when %s last changed",
                      last->civil.year, log->file->name);
        }
        spread_years(log);
    }
}

/* For now, each record's time is its local reading. */
static void read_locally(Sink *sink, RecordLog *log)
{
    size_t kept = 0;

    array_each(record, &log->records) {
        if (date_local_ns(&record->date, &record->change.time_ns))
            log->records.items[kept++] = *record;
        else
            sink_reject_line(sink, log->file, (Line){span_of(record->name), record->place.line},
                             "there is no such date");
    }
    log->records.count = kept;
}

static int by_instant(const void *left, const void *right)
{
    const Anchor *a = left, *b = right;
    return (a->utc_ns > b->utc_ns) - (a->utc_ns < b->utc_ns);
}

static void add_anchor(Anchors *anchors, int64_t local_ns, int64_t utc_ns)
{
    int64_t offset_ns = zone_round(local_ns - utc_ns);

    /* The two are stamped by different hosts, so they must agree on a quarter of an hour. */
    if (llabs(offset_ns) <= 14 * HOUR && llabs(local_ns - utc_ns - offset_ns) < 2 * MINUTE)
        array_push(anchors, (Anchor){local_ns - offset_ns, offset_ns});
}

static Anchors find_anchors(const RecordLogs *logs, ClockHints hints)
{
    Anchors anchors = {0};
    int64_t last_start_ns = NONE;

    array_each(log, logs) {
        array_each(record, &log->records) {
            if (record->utc_ns != NONE && !record->date.has_zone)
                add_anchor(&anchors, record->change.time_ns, record->utc_ns);
            if (record->change.state == DAGMAN_STARTED && !record->date.has_zone)
                last_start_ns = later(last_start_ns, record->change.time_ns);
        }
    }
    if (last_start_ns != NONE && hints.start_ns != NONE)
        add_anchor(&anchors, last_start_ns, hints.start_ns);
    if (anchors.count == 0 && hints.offset_ns != NONE)
        array_push(&anchors, (Anchor){0, hints.offset_ns});
    if (anchors.count > 0)
        qsort(anchors.items, anchors.count, sizeof(Anchor), by_instant);
    return anchors;
}

/* Follows the offset from one anchor to the next. True if it changes on the way. */
static bool place_by_anchors(const Anchors *anchors, RecordLog *log)
{
    const Anchor *next = anchors->items;
    size_t left = anchors->count;
    int64_t offset_ns = next->offset_ns, previous_ns = NONE;
    bool has_stepped = false;

    array_each(record, &log->records) {
        int64_t local_ns = record->change.time_ns, was_ns = offset_ns;
        int64_t back_ns = previous_ns == NONE ? 0 : previous_ns - (local_ns - offset_ns);

        if (record->date.has_zone) {
            offset_ns = record->date.offset_ns;
        } else {
            if (back_ns > 20 * MINUTE && back_ns <= HOUR)
                offset_ns -= HOUR;
            for (; left > 0 && local_ns - offset_ns >= next->utc_ns; left--)
                offset_ns = next++->offset_ns;
            has_stepped |= previous_ns != NONE && offset_ns != was_ns;
        }
        previous_ns = record->change.time_ns = local_ns - offset_ns;
    }
    return has_stepped;
}

static void place_by_clock(LocalClock *clock, RecordLog *log)
{
    Sequence lines = {0};

    array_each(record, &log->records) {
        int64_t *ns = &record->change.time_ns;

        /* Records are sometimes written late, but the log as a whole is in order. */
        lines.is_unordered = false;
        *ns = record->date.has_zone ? *ns - record->date.offset_ns
                                    : local_clock_read(clock, &lines, *ns);
    }
}

void records_place_in_time(Sink *sink, RecordLogs *logs, ClockHints hints)
{
    LocalClock clock = {hints.zone};
    bool has_stepped = false;

    find_years(sink, logs, hints.start_ns);
    array_each(log, logs)
        read_locally(sink, log);

    Anchors anchors = find_anchors(logs, hints);
    array_each(log, logs) {
        if (hints.zone == NULL && anchors.count > 0)
            has_stepped |= place_by_anchors(&anchors, log);
        else
            place_by_clock(&clock, log);
    }
    local_clock_tell(&clock, sink);
    if (has_stepped)
        sink_note(sink, "zone",
                  "the clocks changed during the run, so times near that may be an hour off; "
                  "--tz settles them");
    free(anchors.items);
}
