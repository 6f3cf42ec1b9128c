/*
 * db/modules.h: the SQL files that are compiled in, in an order that puts each after those that it
 * needs. A file's header says which those are, and CONTRIBUTING.md describes the form.
 */
#ifndef DB_MODULES_H
#define DB_MODULES_H

#include "base/alloc.h"
#include "base/span.h"

typedef struct {
    const char *path;
    Span body;     /* all that follows the header */
    bool derives;  /* it is one statement that is run for each run, and not installed */
    Words needs;   /* other modules, such as lib/util/time */
    Words public;  /* what it defines for users; all else is private */
    Words guarded; /* the functions that plan their work as db_guard_planner() has it */
    Words stored;  /* the functions whose rows a load stores, so that a change outdates runs */
    uint64_t hash; /* of its text, and that of all that it needs */
} Module;

typedef ARRAY(Module) Modules;

/* They last as long as the program. Any thread may call this. */
NEVER_NULL const Modules *modules_in_order(void);

#endif
