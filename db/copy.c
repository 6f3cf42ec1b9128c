#include "db/copy.h"

#include <sys/socket.h>

#include "db/wait.h"

/* The signature, no flags and no header extension. */
static const char header[19] = "PGCOPY\n\377\r\n";

static bool put(CopyStream *stream, const char *bytes, size_t length, Error *error)
{
    if (PQputCopyData(stream->db, bytes, (int)length) == 1)
        return true;
    /* If the server has said why, finishing brings that out. */
    if (copy_finish(stream, true, error))
        db_describe_failure(stream->db, NULL, NULL, error);
    return false;
}

/*
 * A parser makes tuples in bursts, and the server would wait between them. TCP sizes its own
 * buffer, but a local socket keeps a small one unless it is asked.
 */
static void let_sender_run_ahead(Db *db)
{
    int bytes = 4 << 20;

    if (PQhost(db)[0] == '/')
        setsockopt(PQsocket(db), SOL_SOCKET, SO_SNDBUF, &bytes, sizeof(bytes));
}

static bool start(CopyStream *stream, const CopyTable *table, Error *error)
{
    char *sql = xasprintf("COPY %s FROM STDIN (FORMAT %s)", table->target,
                          stream->is_text ? "text" : "binary");
    bool ok = db_run(stream->db, sql, NULL, error);

    free(sql);
    let_sender_run_ahead(stream->db);
    stream->open = ok ? table->target : NULL;
    return ok && (stream->is_text || put(stream, header, sizeof(header), error));
}

bool copy_send(CopyStream *stream, CopyTable *table, Error *error)
{
    size_t length = table->rows.length;

    if (length == 0)
        return true;
    table->rows.length = 0;
    if (stream->open != table->target &&
        !(copy_finish(stream, true, error) && start(stream, table, error)))
        return false;
    return put(stream, table->rows.data, length, error);
}

bool copy_finish(CopyStream *stream, bool ok, Error *error)
{
    if (stream->open == NULL)
        return ok;
    stream->open = NULL;
    PQputCopyEnd(stream->db, ok ? NULL : "the load was given up");

    for (PGresult *result; (result = db_next_result(stream->db)) != NULL;) {
        ExecStatusType status = PQresultStatus(result);

        if (ok && status != PGRES_COMMAND_OK) {
            db_describe_failure(stream->db, result, NULL, error);
            ok = false;
        }
        PQclear(result);
        if (status == PGRES_COPY_IN)
            break; /* the connection is gone, and libpq would say this for ever */
    }
    return ok;
}
