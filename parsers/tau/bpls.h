/*
 * parsers/tau/bpls.h: runs ADIOS2's bpls, with no shell, and reads what it prints. Its library
 * would bring fifty others into this program.
 */
#ifndef PARSERS_TAU_BPLS_H
#define PARSERS_TAU_BPLS_H

#include "base/child.h"
#include "input/reader.h"

typedef struct {
    Reader *output;
    Child child;
} Bpls;

/* The program is RUNSILO_BPLS, or else bpls on the PATH. `arguments` ends with null. */
bool bpls_start(Bpls *bpls, const char *const *arguments, Error *error);

/* Waits for it. False, with what it said, unless it succeeded. */
bool bpls_finish(Bpls *bpls, Error *error);

#endif
