/* db/definitions.h: the views, functions and types that the modules define. */
#ifndef DB_DEFINITIONS_H
#define DB_DEFINITIONS_H

#include "db/modules.h"

/* A statement `CREATE KIND [SCHEMA.]NAME REST`, with the comment that stands directly above it. */
typedef struct {
    const Module *module;
    const char *kind;   /* VIEW, FUNCTION, AGGREGATE, DOMAIN or TYPE */
    const char *schema; /* null unless the statement names one */
    const char *name;
    const char *rest;
    const char *documentation; /* without the dashes */
    Span text;                 /* all of it, as the file has it */
} Definition;

typedef ARRAY(Definition) Definitions;

/* Each after those that it needs. They last as long as the program. Any thread may call this. */
NEVER_NULL const Definitions *definitions_in_order(void);

#endif
