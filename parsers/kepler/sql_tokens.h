/*
 * parsers/kepler/sql_tokens.h: the words of a SQL dump, as PostgreSQL, HSQLDB and MySQL write it.
 * No library reads all three dialects, and giving a stranger's dump to a database would run it.
 */
#ifndef PARSERS_KEPLER_SQL_TOKENS_H
#define PARSERS_KEPLER_SQL_TOKENS_H

#include "input/reader.h"

typedef enum {
    DIALECT_STANDARD,
    DIALECT_MYSQL,  /* a backslash escapes */
    DIALECT_HSQLDB, /* \uXXXX escapes, and a statement is a line */
} Dialect;

typedef enum {
    SQL_END,       /* of the file */
    SQL_SEMICOLON, /* or what else ends a statement */
    SQL_WORD,      /* or a number */
    SQL_NAME,      /* in quotes */
    SQL_STRING,
    SQL_SIGN,
} SqlToken;

/* Set the first two and zero the rest. */
typedef struct {
    Reader *reader;
    Dialect dialect;
    Line line;
    Span rest; /* of the line */
    SqlToken token;
    Buffer text; /* of the token, without quotes and escapes */
} SqlTokens;

/* Passes over comments. */
SqlToken sql_next(SqlTokens *tokens);

/* Whether the token is that word or sign, in any letter case. */
bool sql_is(const SqlTokens *tokens, const char *text);

/* What a letter stands for after a backslash. */
char sql_unescape(char letter);

#endif
