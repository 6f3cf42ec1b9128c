/* compat/netlogger/spoken_date.h: dates as a person gives them to nl_dbquery. */
#ifndef COMPAT_NETLOGGER_SPOKEN_DATE_H
#define COMPAT_NETLOGGER_SPOKEN_DATE_H

#include "base/span.h"

/*
 * Reads now, today, yesterday, tomorrow, "3 days ago", 2024-05-06 with or without a time and a
 * zone, or seconds since 1970. With no zone it is local time. A whole day stands for its start, or
 * with `is_end`, for its end.
 */
bool spoken_date_read(const char *text, int64_t now_ns, bool is_end, int64_t *ns);

#endif
