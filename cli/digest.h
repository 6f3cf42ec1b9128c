/* cli/digest.h: the pieces of a screen that is made of several reports. */
#ifndef CLI_DIGEST_H
#define CLI_DIGEST_H

#include "report/catalog.h"
#include "report/report.h"

typedef struct {
    Db *db;
    Catalog catalog;
    Buffer text;
} Digest;

/* Runs a report inside the caller's transaction. `run_id` is 0 if it is about no single run. */
PGresult *digest_fetch(Digest *digest, const char *name, int32_t run_id, const Words *assignments,
                       Error *error);

/* A cell by its column's name, or null. */
const char *digest_cell(const PGresult *rows, int row, const char *column);

/* Appends `before` and the cell as a person reads it. If the cell is null, nothing. */
void digest_add(Digest *digest, const char *before, const PGresult *rows, int row,
                const char *column);

/* Prints what was appended, as print_wrapped() does. */
void digest_print(Digest *digest, size_t at, size_t indent);

/* A bar for each of the first rows, named by `label` and `detail`, which may be null. */
void digest_print_bars(Digest *digest, const PGresult *rows, const char *label, const char *detail,
                       const char *value);

/* Starts a line with the cell at its right-hand end, and gives the column that the text starts at.
 */
size_t digest_print_margin(Digest *digest, const PGresult *rows, int row, const char *column);

void digest_free(Digest *digest);

#endif
