/* compat/netlogger/classic.h: what NetLogger's three commands share. */
#ifndef COMPAT_NETLOGGER_CLASSIC_H
#define COMPAT_NETLOGGER_CLASSIC_H

#include "cli/command.h"
#include "db/connection.h"

/* A classic database is the user's runs with this tag. */
#define CLASSIC_TAG "db"
#define CLASSIC_DEFAULT_NAME "pegasus"

#define OPTION_URL                                                                       \
    {                                                                                    \
        "uri", 'u', "URL", "a PostgreSQL URL (default: RUNSILO_DB, or the embedded one)" \
    }
#define OPTION_VERBOSE                                        \
    {                                                         \
        "verbose", 'v', NULL, "accepted, and changes nothing" \
    }

/* From OPTION_URL. Another database's URL gets advice. */
Db *classic_open(const Args *args, Error *error);

/* Takes apart the NAME=VALUE of an option. */
bool classic_split(const char *option, const char *pair, Span *name, Span *value, Error *error);

#endif
