/* loader/foreign.h: hands a parser its rows straight from an engine's own PostgreSQL database. */
#ifndef LOADER_FOREIGN_H
#define LOADER_FOREIGN_H

#include "parsers/api/parser.h"

/* For Discovery.read_database. It reads one snapshot, and puts no password in any name. */
bool foreign_read(const char *uri, const DatabaseForm *form, Folder *folder, Error *error);

#endif
