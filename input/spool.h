/* input/spool.h: a temporary file that has no name, and so cannot be left behind. */
#ifndef INPUT_SPOOL_H
#define INPUT_SPOOL_H

#include "base/error.h"

typedef struct {
    int fd;
    char path[32]; /* opens it anew */
} Spool;

/* Makes a decompressed copy of a file or pipe, or with a null path an empty file. Close `fd`. */
bool spool_make(Spool *spool, const char *path, Error *error);

#endif
