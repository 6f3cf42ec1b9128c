/* base/child.h: runs another program, with no shell, or a function in another process. */
#ifndef BASE_CHILD_H
#define BASE_CHILD_H

#include <stdio.h>
#include <sys/types.h>

#include "base/error.h"

typedef struct {
    const char *name;
    pid_t pid;
    FILE *messages; /* its standard error */
    int exit_code;  /* once it has been waited for */
} Child;

/* argv[0] is looked for on the PATH. With `input_fd` -1 it gets no input. */
bool child_start(Child *child, const char *const argv[], int input_fd, int output_fd, Error *error);

/* Runs a function in a copy of this process, which ends when this one does. */
bool child_call(Child *child, const char *name, void (*function)(void *context), void *context,
                int output_fd, Error *error);

/* Waits for it. If it failed, the error's detail is what it said. */
bool child_finish(Child *child, Error *error);

#endif
