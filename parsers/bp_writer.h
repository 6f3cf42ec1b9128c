/*
 * parsers/bp_writer.h: prints tuples as NetLogger "best practices" lines. BP has no types, newlines
 * or timeless events, so pairs named rs.* carry what it lacks. docs/vocabulary.md lists them.
 */
#ifndef PARSERS_BP_WRITER_H
#define PARSERS_BP_WRITER_H

#include <stdio.h>

#include "parsers/sink.h"

typedef struct BpWriter BpWriter;

/* Prints the line that opens a run. */
BpWriter *bp_writer_new(FILE *out, const Source *source);

SinkOutput bp_writer_output(BpWriter *writer);

void bp_writer_free(BpWriter *writer);

#endif
