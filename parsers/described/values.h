/* parsers/described/values.h: reads the times, lengths and numbers that a log's fields spell. */
#ifndef PARSERS_DESCRIBED_VALUES_H
#define PARSERS_DESCRIBED_VALUES_H

#include "parsers/api/sink.h"
#include "parsers/described/format.h"

typedef struct {
    Span text;  /* empty if it is unknown */
    int64_t ns; /* an instant or a duration, or NONE */
    double number;
    bool is_local; /* `ns` is a reading with no zone, and is yet to be placed */
} Value;

#define NO_VALUE ((Value){.ns = NONE, .number = NAN})

/* Set the first fields and zero the rest. */
typedef struct {
    const LogFormat *format;
    int year;         /* of dates that have none */
    const char *path; /* if set, the log is searched for a date that shows the order of days */
    char separator;   /* of the table's cells, once that is known */

    /* What had to be assumed. */
    bool lacked_year, lacked_order, lacked_decimal_mark;
    size_t bare_times, day_like_times; /* numbers of no stated unit */
    size_t relative_times, dated_times;
    DayOrder day_order;
} ValueReader;

/* False, with no value, if the text is not of that sort. An empty text is no value, and no fault.
 */
bool value_read(ValueReader *reader, Reading reading, Span text, Value *value);

/* Whether a text is one of the usual words for no value, such as NA. */
bool value_is_absent(Span text);

/* Warns of all that had to be assumed. */
void values_tell_assumptions(const ValueReader *reader, Sink *sink);

#endif
