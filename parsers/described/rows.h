/*
 * parsers/described/rows.h: CSV with any usual separator, and JSON Lines, as a format's fields.
 * It splits cells itself because conda-forge, on which a build without root depends, has no CSV
 * library for C.
 */
#ifndef PARSERS_DESCRIBED_ROWS_H
#define PARSERS_DESCRIBED_ROWS_H

#include "base/json.h"
#include "parsers/described/matcher.h"

/* Titles and notes may stand above the header. */
#define ROWS_BEFORE_HEADER 50

/* Zeroed is before the header. */
typedef struct {
    char separator; /* '{' for JSON Lines, and 0 until the header is found */
    ARRAY(Field) header;
    Buffer header_text;
    ARRAY(Span) cells;
    JsonReader *json;
} Rows;

typedef enum {
    ROW_SET,    /* the matcher has its fields */
    ROW_NONE,   /* a title, the header or an empty row */
    ROW_OPEN,   /* it ends inside quotes, so give it again with the next line added */
    ROW_SHORT,  /* set, but it has fewer cells than the header */
    ROW_FAULTY, /* the matcher's `fault` says why */
} RowStatus;

/* Call matcher_start() first. */
RowStatus rows_take(Rows *rows, Matcher *matcher, Span text);

void rows_free(Rows *rows);

#endif
