#include "server/watch.h"

#include <poll.h>

#include "base/clock.h"
#include "base/interrupt.h"

WatchEnd watch_wait(Db *db, const Watch *watch)
{
    for (;;) {
        struct pollfd fds[] = {{PQsocket(db), POLLIN}, {watch->client_fd, POLLRDHUP}};

        if (watch->deadline_ns != 0 && clock_monotonic() > watch->deadline_ns)
            return WATCH_LATE;
        if (!PQisBusy(db))
            return WATCH_READY;
        poll(fds, LENGTH(fds), 100);
        if (fds[1].revents != 0 || interrupted())
            return WATCH_ABANDONED;
        if (fds[0].revents != 0 && !PQconsumeInput(db))
            return WATCH_READY;
    }
}

static void cancel(Db *db)
{
    PGcancel *handle = PQgetCancel(db);
    char ignored[256];

    PQcancel(handle, ignored, sizeof(ignored));
    PQfreeCancel(handle);
}

PGresult *watch_query(Db *db, const char *sql, const Param *params, int client_fd, Error *error)
{
    if (db_send_once(db, sql, params) && watch_wait(db, &(Watch){client_fd}) != WATCH_READY)
        cancel(db);

    PGresult *result = db_last_result(db);
    if (PQresultStatus(result) == PGRES_TUPLES_OK)
        return result;
    db_describe_failure(db, result, sql, error);
    PQclear(result);
    return NULL;
}
