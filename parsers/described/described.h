/* parsers/described/described.h: the parser of every format that a YAML file describes. */
#ifndef PARSERS_DESCRIBED_DESCRIBED_H
#define PARSERS_DESCRIBED_DESCRIBED_H

#include "parsers/api/parser.h"

/* The user's formats are tried before all other parsers, and the built-in ones after. */
extern const Parser own_formats_parser, built_in_formats_parser;

/*
 * Reads the built-in formats, and then the .yaml files of each folder of RUNSILO_FORMATS and of
 * `folders`, which may also be files. Of two with one name, the later replaces the earlier.
 */
bool formats_open(const Words *folders, Error *error);
bool formats_are_open(void);

/* From now on only that format is looked for, and it takes any file that the user names. */
const Parser *formats_choose(const char *name);

/* Appends each format's name or title, between `before` and `after`. */
void formats_list(Buffer *out, bool as_titles, const char *before, const char *after);

#endif
