#include "db/wait.h"

#include <poll.h>

#include "base/assets.h"
#include "base/clock.h"
#include "base/interrupt.h"
#include "base/message.h"
#include "db/session.h"

#define POLL_MS 100

/* Each look at the locks costs a connection, so they grow rarer as a statement goes on. */
#define FIRST_LOOK (700 * MILLISECOND)
#define LONGEST_BETWEEN_LOOKS (5 * SECOND)

/* A wait shorter than this is ordinary, and not worth a message. */
#define QUIET_WAIT (1400 * MILLISECOND)

void db_watch_client(Db *db, int fd)
{
    session_of(db)->client_fd = fd;
}

bool db_wait_patiently(Db *db, Error *error)
{
    session_of(db)->is_patient = true;
    return db_run(db, "SET lock_timeout = 0", NULL, error);
}

const char *db_lock_holder(const Db *db)
{
    return session_of(db)->lock_holder;
}

/* The waiting connection can do nothing else, so another one asks. */
static void find_lock_holder(Db *db, Buffer *holder)
{
    PGconn *other = session_connect_again(db);
    const char *pid = INT_TEXT(session_of(db)->server_pid);
    PGresult *result =
        PQexecParams(other, asset_text("db/lock_holders.sql"), 1, NULL, &pid, NULL, NULL, 0);

    if (PQntuples(result) > 0)
        buffer_add(holder, db_text(result, 0, 0));
    PQclear(result);
    PQfinish(other);
}

/* Returns whether the user was told. */
static bool look_at_locks(Db *db, bool may_tell)
{
    Session *session = session_of(db);
    Buffer holder = {0};

    find_lock_holder(db, &holder);

    bool tells = may_tell && holder.length > 0;
    if (holder.length > 0)
        snprintf(session->lock_holder, sizeof(session->lock_holder), "%s", buffer_text(&holder));
    if (tells && session->lock_timeout_ms > 0)
        say("waiting up to %g s for a lock that is held by %s",
            (double)session->lock_timeout_ms / 1000, session->lock_holder);
    else if (tells)
        say("waiting for a lock that is held by %s", session->lock_holder);
    buffer_free(&holder);
    return tells;
}

WaitEnd db_wait_until(Db *db, int64_t deadline_ns)
{
    Session *session = session_of(db);
    int64_t start_ns = clock_monotonic(), next_look_ns = FIRST_LOOK;
    bool has_told = false;

    for (int64_t now_ns = start_ns; now_ns <= deadline_ns; now_ns = clock_monotonic()) {
        struct pollfd fds[] = {{PQsocket(db), POLLIN}, {session->client_fd, POLLRDHUP}};
        int64_t waited_ns = now_ns - start_ns;

        if (!PQisBusy(db))
            return WAIT_READY;
        if (waited_ns >= next_look_ns && !session->is_patient) {
            has_told |= look_at_locks(db, !has_told && waited_ns >= QUIET_WAIT);
            next_look_ns += earlier(next_look_ns, LONGEST_BETWEEN_LOOKS);
        }
        poll(fds, LENGTH(fds), POLL_MS);
        if (fds[1].revents != 0 || (session->client_fd >= 0 && interrupted()))
            return WAIT_ABANDONED;
        if (fds[0].revents != 0 && !PQconsumeInput(db))
            return WAIT_READY;
    }
    return WAIT_LATE;
}

static void cancel(Db *db)
{
    PGcancel *handle = PQgetCancel(db);
    char ignored[256];

    PQcancel(handle, ignored, sizeof(ignored));
    PQfreeCancel(handle);
}

PGresult *db_next_result(Db *db)
{
    if (PQisBusy(db) && db_wait_until(db, INT64_MAX) == WAIT_ABANDONED)
        cancel(db);
    return PQgetResult(db);
}

static bool starts_copy(const PGresult *result)
{
    return PQresultStatus(result) == PGRES_COPY_IN || PQresultStatus(result) == PGRES_COPY_OUT;
}

PGresult *db_last_result(Db *db)
{
    PGresult *last = NULL;

    /* When the connection is lost, libpq adds an error that would hide the server's own. */
    for (PGresult *next; !starts_copy(last) && (next = db_next_result(db)) != NULL;) {
        bool keeps_error = last != NULL && PQresultStatus(last) == PGRES_FATAL_ERROR;

        PQclear(keeps_error ? next : last);
        last = keeps_error ? last : next;
    }
    return last;
}
