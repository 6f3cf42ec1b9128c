/* parsers/described/matcher.h: applies a format's rules to one record, and reads what it says. */
#ifndef PARSERS_DESCRIBED_MATCHER_H
#define PARSERS_DESCRIBED_MATCHER_H

#include "parsers/described/format.h"

typedef struct {
    Span text;  /* empty if it is unknown */
    int64_t ns; /* an instant or a duration, or NONE */
    double number;
} Value;

/* An event of a rule, with its fields filled in. */
typedef struct {
    const EventSpec *spec;
    Value slots[SLOT_COUNT];
    size_t first_attr;   /* in the matcher's list, with one for each of the spec's */
    const char *outcome; /* what SLOT_OUTCOME means, or null */
} Fact;

typedef enum {
    RECORD_READ, /* or passed over, if it has no facts */
    RECORD_UNMATCHED,
    RECORD_FAULTY,
    RECORD_RUNAWAY,
} RecordStatus;

/* Set the first fields and zero the rest. */
typedef struct {
    const LogFormat *format;
    const char *zone; /* of times that have none, or null for UTC */
    int year;         /* of dates that have none */
    const char *path; /* if set, the log is searched for a date that shows the order of days */

    ARRAY(Span) fields; /* by number; a table sets its columns before each record */
    ARRAY(Fact) facts;
    ARRAY(Value) attrs;
    char fault[400];

    /* What had to be assumed. */
    bool lacked_zone, lacked_year, lacked_order, is_relative;
    size_t bare_times, day_like_times; /* numbers of no stated unit */

    DayOrder day_order;
    int64_t offset_from_ns, offset_ns;
    size_t unmatched;
    Arena texts;
} Matcher;

/* Forgets the last record's fields and facts. */
void matcher_start(Matcher *matcher);

/* Unless it gives RECORD_READ, `fault` says why. */
RecordStatus matcher_apply(Matcher *matcher, Span line);

/* Whether a line matches a rule that gives events. */
bool matcher_recognises(Matcher *matcher, Span line);

void matcher_free(Matcher *matcher);

#endif
