/*
 * parsers/tau/adios2.h: reads TAU's steps through ADIOS2's C library, which is loaded on demand.
 * It brings fifty other libraries and may block or crash, so it runs in a process of its own, and
 * sends what it reads down a pipe.
 */
#ifndef PARSERS_TAU_ADIOS2_H
#define PARSERS_TAU_ADIOS2_H

#include "base/child.h"
#include "input/reader.h"

typedef enum {
    ADIOS_EVENTS, /* rows of these tables, in uint64_t */
    ADIOS_COUNTERS,
    ADIOS_MESSAGES,
    ADIOS_TABLES,
    ADIOS_ATTRIBUTE, /* its name, a NUL and its value */
    ADIOS_STEP_END,
    ADIOS_CLOSED, /* by its writer */
} AdiosPart;

typedef struct {
    const char *name;
    size_t columns;
} AdiosTable;

extern const AdiosTable adios_tables[ADIOS_TABLES];

typedef struct {
    Child child;
    Reader *output;
    Span rest;
    bool has_exited;
} Adios;

/* `path` is a BP file or folder, or an SST stream's NAME.sst. If it `waits`, steps may come later.
 */
bool adios_open(Adios *adios, const char *path, bool waits, Error *error);

/* The next part, whose bytes last until the one after. False at the end. */
bool adios_next(Adios *adios, Tail tail, AdiosPart *part, Span *bytes);

/* False, with what the library said, if reading failed. */
bool adios_close(Adios *adios, Error *error);

#endif
