/*
 * parsers/described/table.h: joins the lines of a table into rows. A row runs over several where a
 * quoted cell has a line break, or a column of free text has.
 */
#ifndef PARSERS_DESCRIBED_TABLE_H
#define PARSERS_DESCRIBED_TABLE_H

#include "parsers/described/rows.h"

/* Set the first fields and zero the rest. */
typedef struct {
    Matcher *matcher;
    void *context;
    void (*on_row)(void *context, Line row); /* the matcher has its fields */
    void (*on_fault)(void *context, Line row, const char *reason);

    Rows rows;
    Buffer pending; /* a row that the next line may add to */
    Line pending_line;
    size_t pending_lines, pending_cells;
} Table;

void table_add_line(Table *table, Line line);

/* Passes on the last row. The caller then frees `rows`. */
void table_finish(Table *table);

#endif
