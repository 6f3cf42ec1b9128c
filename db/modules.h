/*
 * db/modules.h: the SQL files that are compiled in, in an order that puts each after those that it
 * needs. A file's header says which those are, and CONTRIBUTING.md describes the form.
 */
#ifndef DB_MODULES_H
#define DB_MODULES_H

#include "base/alloc.h"
#include "base/span.h"

/* A statement `CREATE KIND [SCHEMA.]NAME REST`, with the comment that stands directly above it. */
typedef struct {
    const char *kind;   /* VIEW, FUNCTION, AGGREGATE, DOMAIN or TYPE */
    const char *schema; /* null unless the statement names one */
    const char *name;
    const char *rest;
    const char *documentation; /* without the dashes */
    Span text;                 /* all of it, as the file has it */
} Definition;

typedef struct {
    const char *path;
    Span body;     /* all that follows the header */
    bool derives;  /* it is one statement that is run for each run, and not installed */
    Words needs;   /* other modules, such as lib/util/time */
    Words public;  /* what it defines for users; all else is private */
    Words guarded; /* the functions that plan their work as db_guard_planner() has it */
    Words stored;  /* the functions whose rows a load stores, so that a change outdates runs */
    uint64_t hash; /* of its text, and that of all that it needs */
    ARRAY(Definition) definitions; /* none if it derives */
} Module;

typedef ARRAY(Module) Modules;

/* They last as long as the program. Any thread may call this. */
NEVER_NULL const Modules *modules_in_order(void);

#endif
