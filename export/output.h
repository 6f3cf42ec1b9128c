/* export/output.h: a file that stays as it was until its new content is whole. */
#ifndef EXPORT_OUTPUT_H
#define EXPORT_OUTPUT_H

#include <stdio.h>

#include "db/connection.h"

/* Set the first fields if they apply, and zero the rest. */
typedef struct {
    bool is_private; /* only its owner may read it; otherwise it has the mode of what it replaces */
    Db *db;          /* knows which files runs were loaded from */

    FILE *file;
    char *path;    /* with links followed; null for standard output */
    char *partial; /* null for standard output, a pipe or a device */
} OutputFile;

/* A path that is null or "-" is standard output. */
bool output_open(OutputFile *output, const char *path, Error *error);

/* Puts it in place if `ok`, unless a log lies there. Call it even if opening failed. */
bool output_close(OutputFile *output, bool ok, Error *error);

#endif
