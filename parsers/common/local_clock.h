/*
 * parsers/common/local_clock.h: turns the readings of a wall clock into instants, for every log
 * whose times have no zone.
 *
 * When clocks go back, an hour's readings occur twice. The choice between the two goes first by
 * what a record says of itself, which is the order of its times and any length that it logs, and
 * then by the order of the records.
 *
 * With no zone, readings are taken for UTC. If they then make no sense, and would where the clocks
 * changed on that night, they are taken to have changed.
 */
#ifndef PARSERS_COMMON_LOCAL_CLOCK_H
#define PARSERS_COMMON_LOCAL_CLOCK_H

#include "base/clock.h"
#include "parsers/api/sink.h"

/* Set the zone, which is null if it is unknown, and zero the rest. */
typedef struct {
    const char *zone;
    const char *likely_zone; /* one whose change of the clocks the readings have shown */
    int64_t shift_ns;        /* which keeps the readings before that change in UTC */
    bool is_used;
} LocalClock;

/* Times that may come in order, such as those of a log's lines or of one column. Start it zeroed.
 */
typedef struct {
    int64_t latest_ns;
    bool is_unordered;
} Sequence;

typedef struct {
    int64_t ns;         /* what a clock in UTC would mean by the reading; or NONE */
    Sequence *sequence; /* or null */
    int64_t to_last_ns; /* the logged length from here to the record's last time, or NONE */
    bool is_instant;    /* it came with a zone */
} LoggedTime;

#define MOST_STAMPS 6

/* Makes an instant of each time of one record. They are given in the order in which they happen. */
void local_clock_place(LocalClock *clock, LoggedTime *stamps, size_t count);

/* The same for a record with one time. */
int64_t local_clock_read(LocalClock *clock, Sequence *sequence, int64_t reading_ns);

/* Warns if any reading had to be taken for UTC. */
void local_clock_tell(const LocalClock *clock, Sink *sink);

#endif
