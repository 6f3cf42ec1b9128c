/* parsers/described/reading.h: reads one log by its format. */
#ifndef PARSERS_DESCRIBED_READING_H
#define PARSERS_DESCRIBED_READING_H

#include "parsers/api/parser.h"

/* The source's details are its LogFormat. */
void described_parse(const Source *source, const ParseOptions *options, Sink *sink);

#endif
