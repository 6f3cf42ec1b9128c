/* parsers/otf2/otf2.h: OTF2 traces, as Score-P writes them, read through libotf2. */
#ifndef PARSERS_OTF2_OTF2_H
#define PARSERS_OTF2_OTF2_H

#include "parsers/api/parser.h"

extern const Parser otf2_parser;

/* The source's first file is the anchor. */
void otf2_parse(const Source *source, const ParseOptions *options, Sink *sink);

#endif
