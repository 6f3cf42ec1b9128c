/*
 * db/wait.h: waits for the results of a statement that has been sent. A statement that waits for a
 * lock says who holds it, and one whose answer nobody wants any more is cancelled.
 */
#ifndef DB_WAIT_H
#define DB_WAIT_H

#include "db/connection.h"

/* Use these in place of PQgetResult(). The second passes over all results but the last. */
PGresult *db_next_result(Db *db);
PGresult *db_last_result(Db *db);

/* From now on, statements are cancelled when the peer of this socket hangs up. -1 ends that. */
void db_watch_client(Db *db, int fd);

/* From now on, it waits for locks for as long as that takes, and says nothing of them. */
bool db_wait_patiently(Db *db, Error *error);

typedef enum {
    WAIT_READY,
    WAIT_ABANDONED, /* the watched client has gone, or the program is stopping */
    WAIT_LATE,
} WaitEnd;

/* Waits until the next result is there, but not past a time of clock_monotonic(). */
WaitEnd db_wait_until(Db *db, int64_t deadline_ns);

/* Who held the lock that a statement last waited for, such as "ana (psql, process 12)". Or "". */
const char *db_lock_holder(const Db *db);

#endif
