/* compat/netlogger/mysql_advice.h: what to write in place of SQL that only MySQL takes. */
#ifndef COMPAT_NETLOGGER_MYSQL_ADVICE_H
#define COMPAT_NETLOGGER_MYSQL_ADVICE_H

#include "base/error.h"

/* After `sql` has failed, sets the hint to all that it finds, and not only the first. */
void mysql_advise(const char *sql, Error *error);

#endif
