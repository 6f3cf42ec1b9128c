/*
 * report/writer.h: prints rows. CSV and JSON are exact and are streamed; a table is for people, and
 * waits for its last row.
 */
#ifndef REPORT_WRITER_H
#define REPORT_WRITER_H

#include <stdio.h>

#include "base/arena.h"
#include "base/buffer.h"

typedef enum {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_JSON,
} Format;

typedef enum {
    CELL_TEXT,
    CELL_INTEGER,
    CELL_DECIMAL,
    CELL_BOOLEAN, /* "t" or "f" */
    CELL_JSON,
    CELL_TIMESTAMP,
} CellType;

typedef struct {
    const char *name;
    CellType type;
    const char *unit; /* seconds, bytes, percent or tags; null to go by how the name ends */
    bool is_time;     /* also a date, or a time with no zone, which are printed as text */
} Column;

/* Set the first fields and zero the rest. */
typedef struct {
    FILE *out;
    Format format;
    bool with_tags;  /* a report adds its runs' tags */
    bool keeps_rows; /* report_write() leaves a table's rows in it, and prints nothing */
    bool is_raw;     /* leaves CSV text as it is, even if a spreadsheet would run it */

    ARRAY(Column) columns;
    size_t row_count;
    ARRAY(const char *) cells; /* of a table */
    Arena arena;
    Buffer line;
} Writer;

/* For a PostgreSQL type's number. */
CellType cell_type(unsigned type);

/* Appends a value, as PostgreSQL prints it, as JSON. */
void cell_add_json(Buffer *line, CellType type, const char *value);

/* Copies the column. All of them come before the first row. */
void writer_add_column(Writer *writer, Column column);

/* One value for each column, as PostgreSQL prints it, or null. */
void writer_add_row(Writer *writer, const char *const *values);

/* Prints what is left, unless no column was added, and makes the writer ready for another result.
 */
void writer_finish(Writer *writer);

/* The same after a failure, when what was not printed yet should not be. */
void writer_abandon(Writer *writer);

#endif
