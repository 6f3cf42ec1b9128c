/*
 * parsers/api/era.h: tells a run's real times from absurd ones, such as the 0 that stands for a
 * lost stamp. A time is absurd if ten years or more, with no time in them, lie between it and the
 * bulk of the run's times.
 */
#ifndef PARSERS_API_ERA_H
#define PARSERS_API_ERA_H

#include <stdbool.h>
#include <stdint.h>

#define ERA_PERIOD_BITS 55 /* so many nanoseconds are 417 days */
#define ERA_PERIODS (1 << (64 - ERA_PERIOD_BITS))

/* How many times fall in each period. Zeroed is empty. */
typedef struct {
    int64_t counts[ERA_PERIODS];
} TimeCensus;

/* The periods that hold the real times. Zeroed is all of time. */
typedef struct {
    bool is_bounded;
    int first, last;
} Era;

static inline int era_period_of(int64_t ns)
{
    return (int)(((uint64_t)ns ^ (UINT64_C(1) << 63)) >> ERA_PERIOD_BITS);
}

static inline void census_add(TimeCensus *census, int64_t ns)
{
    census->counts[era_period_of(ns)]++;
}

static inline bool era_holds(Era era, int64_t ns)
{
    return !era.is_bounded || (era_period_of(ns) >= era.first && era_period_of(ns) <= era.last);
}

/* It is bounded only if some time is absurd. */
Era era_of(const TimeCensus *census);

#define ABSURD_TIME "its time lies absurdly far from the rest of the run"

#endif
