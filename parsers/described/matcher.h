/* parsers/described/matcher.h: applies a format's rules to one record, and reads what it says. */
#ifndef PARSERS_DESCRIBED_MATCHER_H
#define PARSERS_DESCRIBED_MATCHER_H

#include "parsers/common/local_clock.h"
#include "parsers/described/values.h"

/* An event of a rule, with its fields filled in. */
typedef struct {
    const EventSpec *spec;
    Value slots[SLOT_COUNT];
    size_t first_attr;   /* in the matcher's list, with one for each of the spec's */
    const char *outcome; /* what SLOT_OUTCOME means, or null */
    bool is_continued;   /* it means that the attempt goes on in a later row */
    bool is_outcome_odd; /* it means nothing that is known */

    /* What is left of its `each` or its `range`. */
    Span more_items;
    bool has_tabs; /* between its items, which may then hold spaces */
    int64_t next_number, last_number, step;
} Fact;

typedef enum {
    RECORD_READ, /* or passed over, if it has no facts */
    RECORD_UNMATCHED,
    RECORD_REFUSED,
    RECORD_RUNAWAY,
} RecordStatus;

/* Set the first fields and zero the rest. */
typedef struct {
    const LogFormat *format;
    ValueReader values;
    LocalClock clock;
    Era era;

    ARRAY(Span) fields; /* by number; a table sets its columns before each record */
    ARRAY(Fact) facts;
    ARRAY(Value) attrs;
    ARRAY(const char *) odd_values; /* why each value that the facts lack could not be read */
    char fault[400];

    Sequence sequences[SLOT_COUNT];
    size_t unmatched;
    Arena texts;
} Matcher;

/* Forgets the last record's fields and facts. */
void matcher_start(Matcher *matcher);

/* Unless it gives RECORD_READ, `fault` says why. */
RecordStatus matcher_apply(Matcher *matcher, Span line);

/* Makes instants of the facts' local times. Call it once for each record, in the log's order. */
void matcher_place_times(Matcher *matcher);

/* Turns a fact into that of the next item of its list. False if there is none. */
bool matcher_next_item(Matcher *matcher, Fact *fact);

/* Whether a line matches a rule that gives events. */
bool matcher_recognises(Matcher *matcher, Span line);

void matcher_free(Matcher *matcher);

#endif
