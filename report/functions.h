/* report/functions.h: every built-in report as a function of the schema `report`. */
#ifndef REPORT_FUNCTIONS_H
#define REPORT_FUNCTIONS_H

#include "db/connection.h"

/*
 * Defines them anew if the warehouse has been upgraded to this program, and this user may. No
 * command needs them, so a failure is only a warning.
 */
void functions_refresh(Db *db);

#endif
