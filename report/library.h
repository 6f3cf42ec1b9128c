/* report/library.h: finds the views and functions that a report's SQL is built on. */
#ifndef REPORT_LIBRARY_H
#define REPORT_LIBRARY_H

#include "base/buffer.h"
#include "db/definitions.h"

typedef ARRAY(const Definition *) LibraryEntries;

/* Those that the SQL uses, then those that they use, and so on. The caller frees .items. */
LibraryEntries library_behind(const char *sql);

/* Appends them as SQL comments, so that the whole can still be run or saved as a report. */
void library_add_as_comments(Buffer *out, const char *sql);

#endif
