/* parsers/kepler/kepler.h: Kepler's provenance database, a run for each execution. */
#ifndef PARSERS_KEPLER_KEPLER_H
#define PARSERS_KEPLER_KEPLER_H

#include "parsers/api/parser.h"
#include "parsers/kepler/provenance.h"

extern const Parser kepler_parser;
extern const DatabaseForm kepler_database;

/* ---- Between its own files ---- */

/* Adds a source for each execution, named NAME if there is one, and else NAME/ID. */
void kepler_add_sources(Folder *folder, Provenance *provenance, Span name, const Site *site);

/* Reads the rows of COPY blocks and INSERT statements. Nothing in a dump is run. */
bool dump_read(const char *path, Span head, Provenance *provenance, Error *error);

/* One end of a link that the model declares. */
typedef struct {
    const char *port; /* its dotted name */
    int32_t relation; /* the same for all that are joined */
    int32_t channel;
} Plug;

typedef struct {
    ARRAY(Plug) plugs;
    Dict ports;
} Wiring;

/* From the workflow's MoML, which may be in hex, once or twice. False if it is not XML. */
bool wiring_read(Wiring *wiring, Span contents);

void wiring_free(Wiring *wiring);

#endif
