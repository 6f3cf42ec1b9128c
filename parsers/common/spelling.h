/* parsers/common/spelling.h: numbers, durations, sizes and dates, as people write them. */
#ifndef PARSERS_COMMON_SPELLING_H
#define PARSERS_COMMON_SPELLING_H

#include "base/date.h"

/* With a decimal point or a decimal comma. */
bool spelled_number(Span text, double *number);

#define LONGEST_SPELLING 80

/*
 * The text without the marks between thousands in the number that starts it. Where only
 * `decimal_mark` tells 1,250 from 1.25, *needs_mark is set.
 */
Span without_grouping(Span text, char decimal_mark, char room[static LONGEST_SPELLING],
                      bool *needs_mark);

/* "1h 2m 3.5s", "866ms", "[D-]HH:MM:SS", "MM:SS.f", or a bare number of `unit_ns`. */
bool spelled_duration(Span text, int64_t unit_ns, int64_t *ns);

/* "2G", "4.1 MB", "3 KiB" or bytes. The units are powers of 1024. */
bool spelled_size(Span text, double *bytes);

typedef enum {
    DAY_ORDER_UNKNOWN,
    DAY_FIRST,
    MONTH_FIRST,
} DayOrder;

/*
 * A date and a time of day in any common spelling. Where only `order` tells day from month, as in
 * 03/04/2026, *needs_order is set, and the month is first unless `order` says otherwise.
 */
bool spelled_date(Span text, DayOrder order, Date *date, bool *needs_order);

/* The same by a strptime() format, in which %f is the digits of a fraction. */
bool formatted_date(Span text, const char *format, Date *date);

/* What the first date in a text that can be read only one way says of the order. */
DayOrder day_order_in(Span text);

#endif
