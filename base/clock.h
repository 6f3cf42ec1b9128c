/* base/clock.h: instants as nanoseconds since 1970, calendars and time zones. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include "base/buffer.h"

#define MICROSECOND INT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

/* The start of 2100. Parsers refuse later instants, so that two can be added without overflow. */
#define LATEST_INSTANT (INT64_C(4102444800) * SECOND)

/* A reading of a wall clock, in no particular zone. Months and days count from 1. */
typedef struct {
    int year, month, day, hour, minute, second;
} CivilTime;

/* The instant at which a clock in UTC reads so. False if none between 1970 and 2100 does. */
bool clock_from_civil(CivilTime civil, int64_t *ns);

/* Appends 2026-12-25T07:42:06.600000Z, with nine decimals if the instant needs them. */
void clock_add_iso(Buffer *out, int64_t ns);

/* A zone is an IANA name such as America/Chicago, UTC, or an offset such as +05:30. */
bool zone_is_known(const char *zone);

/* How far a zone's clocks are ahead of UTC before an instant, and from then on. */
typedef struct {
    int64_t at_ns, before_ns, after_ns;
} ZoneChange;

/* The change of a known zone's clocks within a day of `ns`. If none, both offsets are the same. */
ZoneChange zone_change_near(const char *zone, int64_t ns);

/* The nearest whole quarter of an hour, which every zone's offset is. */
int64_t zone_round(int64_t ns);

int64_t clock_now(void);

/* For timing the program itself. */
int64_t clock_monotonic(void);
void clock_sleep(int64_t ns);

static inline int64_t earlier(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

#endif
