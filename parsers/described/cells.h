/*
 * parsers/described/cells.h: splits a row of a table into cells. This is our own code because
 * conda-forge, on which a build without root depends, has no CSV library for C.
 */
#ifndef PARSERS_DESCRIBED_CELLS_H
#define PARSERS_DESCRIBED_CELLS_H

#include "base/arena.h"

typedef ARRAY(Span) Cells;

/* As in CSV. Cells with doubled quotes are copied to `texts`. False if it ends inside quotes. */
bool cells_split_quoted(Cells *cells, Span row, char separator, Arena *texts);

/* At every separator, so that each cell is part of the row itself. */
void cells_split_bare(Cells *cells, Span row, char separator);

/* Whether a line is only dashes with spaces between, as under the header of fixed-width columns. */
bool cells_is_ruler(Span line);

/* Where the ruler's runs of dashes begin. */
void cells_split_by_ruler(Cells *cells, Span row, Span ruler);

#endif
