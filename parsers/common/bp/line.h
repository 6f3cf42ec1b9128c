/*
 * parsers/common/bp/line.h: one line of NetLogger's "best practices" format, BP.
 *
 *     ts=2008-05-28T20:29:08.953-05:00 event=pegasus.invocation comp.id=zip_7 msg="a \"b\" c"
 */
#ifndef PARSERS_COMMON_BP_LINE_H
#define PARSERS_COMMON_BP_LINE_H

#include "base/buffer.h"
#include "parsers/api/tuple.h"
#include "parsers/common/local_clock.h"

/* Zeroed is ready. Its spans last until the next line is split, or the line's text goes. */
typedef struct {
    Span ts, name;
    ARRAY(Pair) pairs; /* all others, in order. Text between pairs is kept under the key _text. */
    bool has_own;      /* a key starts with "rs.", besides rs.file and rs.line */
    Buffer unescaped, stray;
    Buffer last_ts; /* most lines have the time of the one before */
    int64_t last_ns;
    LocalClock clock; /* for a date with no zone; its user sets the zone */
    Sequence lines;
} BpLine;

/* Returns why it is not such a line, or null. The spans are clean text. */
const char *bp_split(BpLine *line, Span text);

/* The same, and reads its time. */
const char *bp_read(BpLine *line, Span text, int64_t *time_ns);

/* What decides the run of a line. Each is empty if the line lacks it. */
typedef struct {
    Span name, partition, workflow;
} BpGlance;

/* Several times as fast as splitting it. It checks nothing, leaves quotes on the values, and
 * finds none unless the line starts with ts. */
BpGlance bp_glance(Span text);

/* The last value of a key. Empty if there is none. */
static inline Span pairs_value(const Pair *pairs, size_t count, const char *key)
{
    while (count-- > 0) {
        if (span_equals(pairs[count].key, key))
            return pairs[count].value;
    }
    return (Span){0};
}

static inline Span bp_value(const BpLine *line, const char *key)
{
    return pairs_value(line->pairs.items, line->pairs.count, key);
}

/* NONE unless the value is a whole number. */
static inline int64_t bp_int(const BpLine *line, const char *key)
{
    int64_t number;
    return span_to_int(bp_value(line, key), &number) ? number : NONE;
}

bool bp_is_key(Span key);

/* Appends " key=value", quoted if need be. The value must not hold a line break. */
void bp_add_pair(Buffer *out, Span key, Span value, bool is_quoted);

bool bp_recognises(Span head);

void bp_line_free(BpLine *line);

/* A copy of a line's event that outlives the line. Free its .pairs, and nothing else. */
Event event_held(const Event *event);

#endif
