/* export/output.h: a file that stays as it was until its new content is whole. */
#ifndef EXPORT_OUTPUT_H
#define EXPORT_OUTPUT_H

#include <stdio.h>

#include "base/error.h"

typedef struct {
    FILE *file;
    char *path;
    char *partial; /* null for standard output, a pipe or a device */
} OutputFile;

/* A path that is null or "-" is standard output. */
bool output_open(OutputFile *output, const char *path, Error *error);

/* Puts it in place if `ok`. Call it even if opening failed. */
bool output_close(OutputFile *output, bool ok, Error *error);

#endif
