/* report/humanize.h: values as a person wants to read them: rounded, and with their units. */
#ifndef REPORT_HUMANIZE_H
#define REPORT_HUMANIZE_H

#include "report/writer.h"

/* By its declared unit, or if it has none, by how its name ends. */
bool column_has_unit(const Column *column, const char *unit, const char *name_ending);

/* Appends printable text. `largest` is the column's greatest magnitude, so that it has one unit. */
void humanize(Buffer *out, const Column *column, const char *value, double largest);

/* Appends a length of time as one would say it, such as "12.5 s" or "2 h 13 min". */
void humanize_duration(Buffer *out, double seconds);

#endif
