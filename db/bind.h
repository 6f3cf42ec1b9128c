/*
 * db/bind.h: named parameters. SQL files write :name or :'name', as psql does, and the values are
 * sent apart from the text. Only a CONSTANT(), which is SQL of our own, is written into it.
 */
#ifndef DB_BIND_H
#define DB_BIND_H

#include <postgres_ext.h>

#include "base/buffer.h"

/* PostgreSQL's own type numbers, which never change. */
typedef enum {
    SQL_CONSTANT = 0, /* none of those: see CONSTANT() */
    SQL_BOOLEAN = 16,
    SQL_BIGINT = 20,
    SQL_SMALLINT = 21,
    SQL_INTEGER = 23,
    SQL_TEXT = 25,
    SQL_JSON = 114,
    SQL_REAL = 700,
    SQL_DOUBLE = 701,
    SQL_DATE = 1082,
    SQL_TIMESTAMP = 1114,
    SQL_TIMESTAMPTZ = 1184,
    SQL_NUMERIC = 1700,
    SQL_JSONB = 3802,
} SqlType;

static inline bool sql_type_is_time(unsigned type)
{
    return type == SQL_DATE || type == SQL_TIMESTAMP || type == SQL_TIMESTAMPTZ;
}

/* A list of these ends with a null name. */
typedef struct {
    const char *name;
    SqlType type;
    const char *value; /* null for NULL */
} Param;

#define PARAMS(...) ((const Param[]){__VA_ARGS__, {0}})

/*
 * SQL of our own, such as TRUE, that is written into the statement in the parameter's place. The
 * planner then drops what it rules out, which it cannot do for a value that is sent apart.
 */
#define CONSTANT(name, sql) ((Param){name, SQL_CONSTANT, sql})

/* A number as text, which lasts to the end of the enclosing block. */
#define INT_TEXT(number) int_text((char[24]){0}, number)
const char *int_text(char text[static 24], int64_t number);

/* Appends a string, between ', or a name, between ". */
void sql_add_quoted(Buffer *sql, char quote, const char *text);

/* Appends the text form of an array, for a parameter that the statement casts to text[]. */
void sql_add_array(Buffer *out, const char *const *items, size_t count);

/* Adds a number to the text form of an array, which starts as an empty buffer. */
void sql_add_item(Buffer *array, int64_t item);

/* That text, also if there is no item. */
const char *sql_array_text(Buffer *array);

typedef struct {
    Buffer sql; /* with $1, $2... padded with spaces, so that an error's position still holds */
    ARRAY(Oid) types;
    ARRAY(const char *) values;
} Statement;

/* A :name that is not among `params` (which may be null) is left as it is. */
Statement statement_bind(const char *sql, const Param *params);

void statement_free(Statement *statement);

/* Of the first of several statements, with its semicolon. */
size_t statement_length(const char *sql);

#endif
