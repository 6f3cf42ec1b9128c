/* db/connection.h: statements and transactions on one PostgreSQL connection. */
#ifndef DB_CONNECTION_H
#define DB_CONNECTION_H

#include <libpq-fe.h>

#include "base/error.h"
#include "db/bind.h"

#define OLDEST_POSTGRESQL 14

/* SQLSTATEs */
#define CONFIGURATION_LIMIT_EXCEEDED "53400"
#define OUT_OF_MEMORY "53200"
#define DEADLOCK_DETECTED "40P01"
#define INSUFFICIENT_PRIVILEGE "42501"
#define LOCK_NOT_AVAILABLE "55P03"
#define QUERY_CANCELED "57014"

typedef PGconn Db;

/* `target` is a libpq URI or conninfo. From then on, Ctrl-C cancels the running statement. */
Db *db_connect(const char *target, Error *error);
void db_close(Db *db);

bool db_is_utf8(const Db *db);

/* From now on several connections may be in use at once, and Ctrl-C cancels none of them. */
void db_allow_threads(void);

/* What a query says through tell() goes into `kept`, or if that is null, to standard error. */
void db_keep_notices(Db *db, Strings *kept);

/* Runs one statement. The caller frees the result with PQclear(). */
PGresult *db_query(Db *db, const char *sql, const Param *params, Error *error);

/* The same in two halves, between which the connection can do nothing else. */
bool db_send(Db *db, const char *sql, const Param *params, Error *error);
PGresult *db_receive(Db *db, Error *error);

/* For a statement that is not worth preparing. db/wait.h gets its results. */
bool db_send_once(Db *db, const char *sql, const Param *params);

/* Runs one statement, with no result. With null `params`, the text may hold several statements. */
bool db_run(Db *db, const char *sql, const Param *params, Error *error);

/* Runs several statements one at a time, since Citus hands its workers the whole text of each. */
bool db_run_each(Db *db, const char *sql, Error *error);

/* Runs a statement that gives one boolean or integer. */
bool db_ask(Db *db, const char *sql, const Param *params, int64_t *answer, Error *error);

/* Whether PostgreSQL refused a value that a user gave: a parameter, or a date. */
bool db_refused_value(const Error *error);

/* A cell, or null for NULL. */
const char *db_text(const PGresult *result, int row, int column);

/* Runs a query whose answer is one text, and appends that. */
bool db_add_answer(Db *db, const char *sql, const Param *params, Buffer *out, Error *error);

/* A cell that holds an integer or a boolean. 0 for NULL. */
int64_t db_int(const PGresult *result, int row, int column);

typedef enum {
    DB_WRITE, /* sees what others commit while it waits for a lock */
    DB_READ,  /* sees one snapshot throughout, and cannot write */
} DbAccess;

bool db_begin(Db *db, DbAccess access, Error *error);

/* Commits if `ok` and rolls back if not. True if it committed. */
bool db_end(Db *db, bool ok, Error *error);

/*
 * Sets the planner up for work on a single run, to the end of the transaction. It has no statistics
 * on a fresh run, takes it for one row, and would join in nested loops, or by merging on run_id
 * alone, which take quadratic time. It would also read every run of a small warehouse to find the
 * few events of one kind. One plan then
 * serves for every run.
 */
bool db_guard_planner(Db *db, Error *error);

/*
 * Fills `error` from a failed result, or from the connection if that is null. With `sql`, the
 * detail shows the line at fault. Returns that line's number, or 0.
 */
int db_describe_failure(Db *db, const PGresult *result, const char *sql, Error *error);

#endif
