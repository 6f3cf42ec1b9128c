/* base/date.h: dates as logs spell them. */
#ifndef BASE_DATE_H
#define BASE_DATE_H

#include "base/clock.h"

/* What a log shows of an instant. */
typedef struct {
    CivilTime civil; /* its year is 0 if the log gives none */
    int32_t fraction_ns;
    bool has_zone;
    int64_t offset_ns; /* how far that zone is ahead of UTC */
} Date;

/*
 * Takes a date and time off the start of `rest`: YYYY-MM-DD, MM/DD/YY or MM/DD, then a space or T,
 * then HH:MM:SS, and optionally a fraction and a zone.
 */
bool date_take(Span *rest, Date *date);

/* Takes Z, +HH, +HH:MM or +HHMM, if one is there. False if it is half there. */
bool date_take_zone(Span *rest, Date *date);

/* What a clock in UTC would mean by that reading. False if there is no such day or time. */
bool date_local_ns(const Date *date, int64_t *ns);

/* A whole span as an instant: a date with its year and zone, or seconds since 1970. */
bool date_read_instant(Span text, int64_t *ns);

#endif
