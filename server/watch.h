/* server/watch.h: waits for a statement's results only as long as is worthwhile. */
#ifndef SERVER_WATCH_H
#define SERVER_WATCH_H

#include "db/connection.h"

typedef enum {
    WATCH_READY,
    WATCH_ABANDONED, /* the client has gone, or the server is stopping */
    WATCH_LATE,
} WatchEnd;

typedef struct {
    int client_fd;
    int64_t deadline_ns; /* by clock_monotonic(), or 0 for none */
} Watch;

/* Until PQgetResult() would not block. */
WatchEnd watch_wait(Db *db, const Watch *watch);

/* Like db_query(), but it is cancelled if the client goes. */
PGresult *watch_query(Db *db, const char *sql, const Param *params, int client_fd, Error *error);

#endif
