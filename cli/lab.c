#include "cli/lab.h"

#include <inttypes.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/message.h"
#include "db/home.h"
#include "db/migrate.h"
#include "db/warehouse.h"
#include "export/output.h"
#include "loader/backup.h"

bool lab_backup(const Args *args, Writer *writer, Error *error)
{
    Db *db = cli_open_as_it_is(args, error);
    OutputFile output = {.is_private = true, .db = db};
    const char *path = args->operands.items[1];
    int64_t runs = 0;

    (void)writer;
    bool ok = db != NULL && (args_flag(args, "force") || backup_check_replaced(db, path, error)) &&
              output_open(&output, path, error) &&
              backup_write(db, fileno(output.file), &runs, error) &&
              (output.partial == NULL || fsync(fileno(output.file)) == 0 ||
               fail_errno(error, "cannot write %s", output.path));
    if ((ok = output_close(&output, ok, error)))
        say("the backup holds %" PRId64 " run%s", runs, plural((size_t)runs));
    db_close(db);
    return ok;
}

static void tell_restored(void *writer, int32_t run_id, const char *name, LoadAction action)
{
    if (action == LOAD_ADDED)
        cli_write_action(writer, run_id, name, "restored");
    else
        cli_write_action(writer, run_id, name, action == LOAD_REPLACED ? "replaced" : "kept");
}

bool lab_restore(const Args *args, Writer *writer, Error *error)
{
    Db *db = cli_open_warehouse(args, error);
    bool ok = db != NULL && loader_admit(db, error) &&
              backup_restore(db, args->operands.items[1], tell_restored, writer, error);

    if (db != NULL && !ok) {
        writer_abandon(writer);
        error_context(error, "nothing was restored");
        if (strcmp(error->sqlstate, INSUFFICIENT_PRIVILEGE) == 0 && error->hint[0] == '\0')
            error_hint(error, "only the warehouse's owner can restore the runs of several people");
    }
    db_close(db);
    return ok;
}

static void write_login(Db *db, bool is_embedded, const char *name, const char *password,
                        Writer *writer)
{
    static const char *const columns[] = {"user", "password", "host", "port", "database"};
    char own_name[256] = "";
    Home home = {.lock_fd = -1};

    if (is_embedded && home_find(&home, &(Error){0}) && home.listen_host == NULL)
        say("warning: nobody else can connect until `runsilo db start --listen HOST:PORT`");
    gethostname(own_name, sizeof(own_name) - 1);

    Span host = span_of(is_embedded ? home.listen_host : PQhost(db));
    bool is_any = span_is_empty(host) || span_equals(host, "*") || span_equals(host, "0.0.0.0") ||
                  span_equals(host, "::");
    for (size_t i = 0; i < LENGTH(columns); i++)
        writer_add_column(writer, (Column){.name = columns[i]});
    writer_add_row(writer, (const char *[]){name, password, is_any ? own_name : host.data,
                                            PQport(db), PQdb(db)});
    home_free(&home);
}

bool lab_adduser(const Args *args, Writer *writer, Error *error)
{
    const char *name = args->operands.items[1];
    bool is_embedded = warehouse_target(args_value(args, "db")) == NULL;
    uint64_t random[2];
    char password[25];

    if (getrandom(random, sizeof(random), 0) != sizeof(random))
        return fail_errno(error, "cannot make a password");
    snprintf(password, sizeof(password), "%012" PRIx64 "%012" PRIx64, random[0] >> 16,
             random[1] >> 16);

    Db *db = cli_open_warehouse(args, error);
    if (db == NULL)
        return false;

    /* The server gets only its hash, since statements may be logged. */
    char *hash = PQencryptPasswordConn(db, password, name, "scram-sha-256");
    bool ok = (hash != NULL || fail(error, "cannot hash the password")) &&
              db_run(db, "SELECT add_user(:name, :hash, :may_load)",
                     PARAMS({"name", SQL_TEXT, name}, {"hash", SQL_TEXT, hash},
                            {"may_load", SQL_BOOLEAN, args_flag(args, "read-only") ? "f" : "t"}),
                     error);
    if (ok)
        write_login(db, is_embedded, name, password, writer);
    PQfreemem(hash);
    db_close(db);
    return ok;
}

bool lab_distribute(const Args *args, Writer *writer, Error *error)
{
    Db *db = cli_open_warehouse(args, error);
    int64_t is_new = false;
    bool ok =
        db != NULL && db_end(db,
                             db_begin_migration(db, error) &&
                                 db_ask(db, "SELECT distribute_warehouse()", NULL, &is_new, error),
                             error);

    (void)writer;
    db_close(db);
    /* Opening it again defines its views and functions on the workers. */
    db = ok ? cli_open_warehouse(args, error) : NULL;
    if (db == NULL)
        return false;
    say("the warehouse is %s distributed by run", is_new ? "now" : "already");
    db_close(db);
    return true;
}
