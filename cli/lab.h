/* cli/lab.h: the actions of `runsilo db` that move a warehouse or share it. */
#ifndef CLI_LAB_H
#define CLI_LAB_H

#include "cli/shared.h"

typedef bool DbAction(const Args *args, Writer *writer, Error *error);

DbAction lab_backup, lab_restore, lab_adduser, lab_distribute;

#endif
