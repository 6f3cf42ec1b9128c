/* parsers/discover/parsers.h: the list of all parsers. */
#ifndef PARSERS_DISCOVER_PARSERS_H
#define PARSERS_DISCOVER_PARSERS_H

#include "parsers/api/parser.h"

/* Richest first, since the first to claim a file keeps it. Ended by null. */
extern const Parser *const parsers[];

/* What a URI is taken to hold. */
extern const DatabaseForm *const database_form;

/* For --parser. The error lists the names that there are. */
const Parser *parser_named(const char *name, Error *error);

#endif
