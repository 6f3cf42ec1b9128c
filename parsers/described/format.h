/* parsers/described/format.h: a log format as a YAML file describes it. See docs/guides/formats.md.
 */
#ifndef PARSERS_DESCRIBED_FORMAT_H
#define PARSERS_DESCRIBED_FORMAT_H

#include "base/dict.h"
#include "base/pattern.h"
#include "parsers/api/tuple.h"
#include "parsers/common/spelling.h"

/* A named capture or a column, numbered from 1 by the format. */
typedef int32_t Field;

/* Literal text, and then the first of some fields that has a value. */
typedef struct {
    Span text;
    ARRAY(Field) fields;
    bool starts_choice; /* from here on is a further template, for when those before are empty */
} Piece;

typedef ARRAY(Piece) Template;

typedef enum {
    AS_TEXT,
    AS_INSTANT,
    AS_DURATION,
    AS_NUMBER,
    AS_SIZE,
} Reading;

/* What an event may say, with how each is read. */
#define SLOTS(X)                          \
    X(NAME, "name", AS_TEXT)              \
    X(EACH, "each", AS_TEXT)              \
    X(TIME, "time", AS_INSTANT)           \
    X(READY, "ready", AS_INSTANT)         \
    X(START, "start", AS_INSTANT)         \
    X(END, "end", AS_INSTANT)             \
    X(DURATION, "duration", AS_DURATION)  \
    X(ELAPSED, "elapsed", AS_DURATION)    \
    X(TASK, "task", AS_TEXT)              \
    X(WORKER, "worker", AS_TEXT)          \
    X(CATEGORY, "category", AS_TEXT)      \
    X(OUTCOME, "outcome", AS_TEXT)        \
    X(REASON, "reason", AS_TEXT)          \
    X(PARENT, "parent", AS_TEXT)          \
    X(FILE, "file", AS_TEXT)              \
    X(HOST, "host", AS_TEXT)              \
    X(FROM, "from", AS_TEXT)              \
    X(FUNCTION, "function", AS_TEXT)      \
    X(ACTIVITY, "activity", AS_TEXT)      \
    X(OPERATOR, "operator", AS_TEXT)      \
    X(STAGE, "stage", AS_TEXT)            \
    X(COUNTER, "counter", AS_TEXT)        \
    X(KEY, "key", AS_TEXT)                \
    X(EXIT_CODE, "exit_code", AS_NUMBER)  \
    X(CORES, "cores", AS_NUMBER)          \
    X(BYTES, "bytes", AS_SIZE)            \
    X(VALUE, "value", AS_NUMBER)          \
    X(SEQ, "seq", AS_NUMBER)              \
    X(SUBMITTED, "submitted", AS_INSTANT) \
    X(DISPATCH, "dispatch", AS_INSTANT)   \
    X(PAUSED, "paused", AS_DURATION)      \
    X(TRY, "try", AS_NUMBER)              \
    X(RANGE, "range", AS_TEXT)

typedef enum {
#define X(symbol, key, reading) SLOT_##symbol,
    SLOTS(X)
#undef X
    SLOT_COUNT
} Slot;

/* A capture or a required column with the name of one of these stands for it. */
#define FIRST_IMPLIED_SLOT SLOT_TIME
#define LAST_IMPLIED_SLOT SLOT_SEQ

typedef struct {
    const char *key;
    Reading reading;
} SlotInfo;

extern const SlotInfo slot_infos[SLOT_COUNT];

/* What a format may say beyond the vocabulary's kinds, which the emitter turns into those. */
typedef enum {
    SHAPE_PLAIN,
    SHAPE_ATTEMPT, /* all of one, as a row of a table has it */
    SHAPE_SPAN_START,
    SHAPE_SPAN_END,
} Shape;

typedef enum {
    GROUP_ATTRS,
    GROUP_REQUEST,
    GROUP_USAGE,
} AttrGroup;

typedef struct {
    AttrGroup group;
    const char *key;
    Template value;
} AttrSpec;

typedef struct {
    int line;
    const char *kind_name; /* null for an event with no meaning */
    Kind kind;
    Shape shape;
    Template slots[SLOT_COUNT];
    ARRAY(Slot) used; /* those of them that are not empty */
    ARRAY(AttrSpec) attrs;
} EventSpec;

typedef struct {
    Pattern *pattern;
    Piece subject; /* with no fields for the whole line */
    ARRAY(Field) captures;
    int line;
} Test;

typedef struct {
    int line;
    ARRAY(Test) tests;
    ARRAY(EventSpec) events; /* none if its lines are passed over */
    const char *refusal;     /* if set, its lines are skipped for this reason */
} Rule;

typedef struct {
    const char *outcome; /* null while the attempt is open */
    bool is_continued;   /* it goes on in the task's next row */
    Pattern *words;
} OutcomeWords;

typedef struct {
    const char *key, *value;
} Expectation;

typedef struct {
    int line;
    const char *text;
    ARRAY(Expectation) gives;
} SampleLine;

typedef struct {
    const char *name, *path, *system, *title;
    const char *id; /* changes with the file's text */
    Words globs, missing;
    Pattern *detect;
    ARRAY(Template) columns; /* that a table must have; none for a log of lines */
    ARRAY(Field) free_text;  /* columns that may hold separators and line breaks, unquoted */
    char decimal_mark;       /* or 0 */
    const char *time_format, *zone;
    DayOrder day_order;
    int64_t time_unit_ns, duration_unit_ns; /* of bare numbers; 0 to go by their size */
    ARRAY(OutcomeWords) outcomes;
    ARRAY(Rule) rules;
    ARRAY(SampleLine) samples;
    Dict fields;
    Arena arena;
} LogFormat;

/* The error names the path and the line. Its samples are not tried yet. */
LogFormat *format_read(const char *name, const char *path, Span text, Error *error);
void format_free(LogFormat *format);

/* The field that a column is, whatever its letter case, spaces and punctuation. Or 0. */
Field format_field(const LogFormat *format, Span name);

#endif
