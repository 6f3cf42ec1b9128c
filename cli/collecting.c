#include "cli/collecting.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/message.h"
#include "parsers/discover/streams.h"

#define POLL (250 * MILLISECOND)

typedef struct {
    const Args *args;
    const CollectOptions *options;
    Writer *writer;
    Dict started; /* paths */
    ARRAY(pid_t) children;
    bool has_failed;
} Collecting;

static bool tell_run(const Collecting *collecting, Db *db, Error *error)
{
    const char *name = collecting->options->name;
    PGresult *run = db_query(db,
                             "SELECT run_id, state, notes ->> 'ranks' FROM run "
                             "WHERE owner = session_user AND name = :name",
                             PARAMS({"name", SQL_TEXT, name}), error);
    bool ok = run != NULL;

    if (PQntuples(run) > 0) {
        if (db_text(run, 0, 2) != NULL && strcmp(db_text(run, 0, 1), "live") != 0)
            say("warning: %s: %s", name, db_text(run, 0, 2));
        cli_write_action(collecting->writer, (int32_t)db_int(run, 0, 0), name, "collected");
    }
    PQclear(run);
    return ok;
}

static bool collect_stream(const Collecting *collecting, const char *path, bool tells, Error *error)
{
    Source source;
    Db *db = NULL;
    bool ok = stream_open(path, collecting->options->idle_ns, &source, error) &&
              (db = cli_open_warehouse(collecting->args, error)) != NULL && loader_admit(db, error);

    if (ok && !(ok = collect(db, &source, collecting->options, error)))
        error_context(error, "cannot collect %s", source.shown);
    ok = ok && (!tells || tell_run(collecting, db, error));
    db_close(db);
    source_free(&source);
    return ok;
}

static void start_child(Collecting *collecting, const char *path)
{
    bool is_new;
    Error error;

    dict_add(&collecting->started, span_of(path), &is_new);

    pid_t pid = is_new ? fork() : -1;
    if (pid > 0) {
        array_push(&collecting->children, pid);
    } else if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);

        bool ok = collect_stream(collecting, path, false, &error);
        if (!ok && !interrupted())
            say_error(&error);
        _exit(!ok);
    } else if (is_new) {
        error_set_errno(&error, "cannot start a collector for %s", path);
        say_error(&error);
        collecting->has_failed = true;
    }
}

/* False if some operand has no stream yet. */
static bool start_children(Collecting *collecting)
{
    bool has_all = true;

    array_each(operand, &collecting->args->operands) {
        char *path = stream_at(*operand);
        Strings streams = {0};

        if (path != NULL && path_holds_streams(path))
            streams_in(path, &streams);
        else if (path != NULL)
            array_push(&streams, xstrdup(path));
        array_each(stream, &streams)
            start_child(collecting, *stream);
        has_all &= streams.count > 0;
        strings_free(&streams);
        free(path);
    }
    return has_all;
}

static void reap_children(Collecting *collecting, int flags)
{
    size_t left = 0;

    array_each(pid, &collecting->children) {
        int status = 0;

        if (waitpid(*pid, &status, flags) == 0)
            collecting->children.items[left++] = *pid;
        collecting->has_failed |= status != 0;
    }
    collecting->children.count = left;
}

/* Streams may appear for as long as any is being collected. */
static bool collect_many(Collecting *collecting, Error *error)
{
    int64_t since_ns = clock_monotonic(), idle_ns = collecting->options->idle_ns;
    bool has_all = false;

    for (; !interrupted(); clock_sleep(POLL)) {
        reap_children(collecting, WNOHANG);
        has_all = start_children(collecting);
        if (collecting->children.count == 0 &&
            (has_all || (idle_ns > 0 && clock_monotonic() - since_ns > idle_ns)))
            break;
    }
    array_each(pid, &collecting->children)
        kill(*pid, SIGTERM);
    reap_children(collecting, 0);
    if (!interrupt_check(error))
        return false;

    Db *db = cli_open_warehouse(collecting->args, error);
    bool ok = db != NULL && tell_run(collecting, db, error);

    db_close(db);
    return ok && (has_all || fail(error, "no trace has appeared at some of the paths")) &&
           (!collecting->has_failed || fail(error, "not every trace could be collected"));
}

bool collect_operands(const Args *args, const CollectOptions *options, Writer *writer, Error *error)
{
    Collecting collecting = {args, options, writer};
    bool is_one = args->operands.count == 1;
    char *path = is_one ? stream_await(args->operands.items[0], options->idle_ns, error) : NULL;
    bool ok = false;

    if (!is_one || (path != NULL && path_holds_streams(path)))
        ok = collect_many(&collecting, error);
    else if (path != NULL)
        ok = collect_stream(&collecting, path, true, error);
    dict_free(&collecting.started);
    free(collecting.children.items);
    free(path);
    return ok;
}
