/* db/session.h: what db/ keeps beside each libpq connection, and the settings that it starts with.
 */
#ifndef DB_SESSION_H
#define DB_SESSION_H

#include "base/dict.h"
#include "db/connection.h"

typedef struct {
    Dict prepared;      /* the text of each statement that is prepared on it */
    int64_t server_pid; /* which behind a pooler is not PQbackendPID() */
    int64_t lock_timeout_ms;
    bool is_patient;       /* see db_wait_patiently() */
    int client_fd;         /* see db_watch_client() */
    char lock_holder[256]; /* who last kept a statement waiting, or empty */
} Session;

/* Checks that runsilo can work on a new connection, and sets it up. */
bool session_start(Db *db, Error *error);

NEVER_NULL Session *session_of(const Db *db);

/* Another connection with the same parameters and no Session. Check its PQstatus(). */
PGconn *session_connect_again(Db *db);

#define POOLER_HINT                                                                        \
    "runsilo needs a session of its own: connect to PostgreSQL itself, or to a pool with " \
    "pool_mode = session"

#endif
