/* report/humanize.h: values as a person wants to read them: rounded, and with their units. */
#ifndef REPORT_HUMANIZE_H
#define REPORT_HUMANIZE_H

#include "report/writer.h"

/* Appends printable text. `largest` is the column's greatest magnitude, so that it has one unit. */
void humanize(Buffer *out, const Column *column, const char *value, double largest);

#endif
