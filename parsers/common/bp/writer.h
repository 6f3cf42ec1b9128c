/*
 * parsers/common/bp/writer.h: prints tuples as BP lines. BP has no types, newlines or timeless
 * events, so pairs named rs.* carry what it lacks. docs/vocabulary.md lists them.
 */
#ifndef PARSERS_COMMON_BP_WRITER_H
#define PARSERS_COMMON_BP_WRITER_H

#include <stdio.h>

#include "parsers/api/sink.h"

typedef struct BpWriter BpWriter;

/*
 * Prints the lines that open a run, from its name, system, uid, size and tags. With a null source
 * it is for the NetLogger lines that a run was loaded from, and prints no other event.
 */
BpWriter *bp_writer_new(FILE *out, const Source *source);

SinkOutput bp_writer_output(BpWriter *writer);

/* Frees the writer. If the run is whole, prints the line that says so. */
void bp_writer_finish(BpWriter *writer, bool is_whole);

#endif
