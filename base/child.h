/* base/child.h: runs another program, with no shell. */
#ifndef BASE_CHILD_H
#define BASE_CHILD_H

#include <stdio.h>
#include <sys/types.h>

#include "base/error.h"

typedef struct {
    const char *name;
    pid_t pid;
    FILE *messages; /* its standard error */
} Child;

/* argv[0] is looked for on the PATH. With `input_fd` -1 it gets no input. */
bool child_start(Child *child, const char *const argv[], int input_fd, int output_fd, Error *error);

/* Waits for it. If it failed, the error's detail is what it said. */
bool child_finish(Child *child, Error *error);

#endif
