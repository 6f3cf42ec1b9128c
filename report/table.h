/* report/table.h: lays a writer's rows out for a terminal. */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include "report/writer.h"

/*
 * Text is cut, and marked so, as far as is needed to fit. A single row that is too wide is printed
 * down the page. On a terminal, what does not fit the screen goes through the user's pager.
 */
void table_print(Writer *writer);

#endif
