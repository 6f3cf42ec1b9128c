/* report/functions.h: each built-in report as a function of the schema `report`. */
#ifndef REPORT_FUNCTIONS_H
#define REPORT_FUNCTIONS_H

#include "db/install.h"

/* For warehouse_open(). */
InstallMore functions_define;

#endif
