/*
 * parsers/described/rows.h: sets a format's fields from a row of CSV with any usual separator, of
 * fixed-width columns, or of JSON Lines.
 */
#ifndef PARSERS_DESCRIBED_ROWS_H
#define PARSERS_DESCRIBED_ROWS_H

#include "base/json.h"
#include "parsers/described/cells.h"
#include "parsers/described/matcher.h"

/* Titles and notes may stand above the header. */
#define ROWS_BEFORE_HEADER 50

typedef enum {
    LAYOUT_UNKNOWN, /* until the header is found */
    LAYOUT_SEPARATED,
    LAYOUT_FIXED,
    LAYOUT_JSON,
} Layout;

/* Zeroed is before the header. */
typedef struct {
    Layout layout;
    char separator;
    bool may_quote;
    ARRAY(Field) header;
    ARRAY(size_t) free_columns; /* the places of those that the format calls free text */
    Buffer header_text, ruler;
    Cells cells;
    JsonReader *json;

    /* Of the line that came nearest to being the header. */
    size_t most_columns;
    Buffer lacking;
} Rows;

typedef enum {
    ROW_SET,    /* the matcher has its fields */
    ROW_NONE,   /* a title, the header or an empty row */
    ROW_OPEN,   /* it ends inside quotes, so give it again with the next line added */
    ROW_SHORT,  /* set, but it has fewer cells than the header */
    ROW_FAULTY, /* the matcher's `fault` says why */
} RowStatus;

/* Starts the matcher on a record, and sets its fields. */
RowStatus rows_take(Rows *rows, Matcher *matcher, Span text);

/* Appends why no line so far was the header. */
void rows_explain_no_header(const Rows *rows, const LogFormat *format, Buffer *why);

void rows_free(Rows *rows);

#endif
