/* loader/kepler_server.h: hands the Kepler parser its rows straight from a PostgreSQL server. */
#ifndef LOADER_KEPLER_SERVER_H
#define LOADER_KEPLER_SERVER_H

#include "parsers/folder.h"

/* For Discovery.find_in_database. It reads one snapshot, and keeps the password out of all names.
 */
bool kepler_server_find(const char *uri, Folder *folder, Error *error);

#endif
