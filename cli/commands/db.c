#include "base/assets.h"
#include "base/message.h"
#include "base/suggest.h"
#include "cli/lab.h"
#include "db/cluster.h"
#include "db/warehouse.h"
#include "loader/loader.h"
#include "report/results.h"

static const char *target_of(const Args *args)
{
    return warehouse_target(args_value(args, "db"));
}

static bool check_embedded(const Args *args, Error *error)
{
    return target_of(args) == NULL ||
           fail_usage(error,
                      "db %s is for the embedded database, but --db or RUNSILO_DB names another",
                      args->operands.items[0]);
}

static bool start(const Args *args, Writer *writer, Error *error)
{
    const char *address = args_value(args, "listen");
    bool is_open = address != NULL && strcmp(address, "none") != 0;
    Home home;

    (void)writer;
    if (!check_embedded(args, error) || (is_open && !listen_address_check(address, error)))
        return false;

    Db *db = cli_open_warehouse(args, error);
    if (db == NULL)
        return false;
    db_close(db);

    bool ok = home_find(&home, error) &&
              (address == NULL || cluster_listen(&home, is_open ? address : NULL, error));
    if (ok && home.listen_host != NULL)
        say("the embedded database is running, and takes passwords on %s:%s%s", home.listen_host,
            home.port, home_is_exposed(&home) ? ", over TLS only" : "");
    else if (ok)
        say("the embedded database is running");
    home_free(&home);
    return ok;
}

static bool stop(const Args *args, Writer *writer, Error *error)
{
    Home home;
    bool was_running;

    (void)writer;
    if (!check_embedded(args, error))
        return false;

    bool ok = home_find(&home, error) && cluster_stop(&home, &was_running, error);
    if (ok)
        say("the embedded database %s", was_running ? "has stopped" : "was not running");
    home_free(&home);
    return ok;
}

static bool write_status(const Args *args, const char *home_path, Writer *writer, Error *error)
{
    Db *db = cli_open_warehouse(args, error);

    if (db == NULL)
        return false;

    char *location =
        home_path ? xstrdup(home_path) : xasprintf("%s on %s:%s", PQdb(db), PQhost(db), PQport(db));
    SqlRequest request = {.sql = asset_text("cli/commands/db_status.sql"),
                          .params = PARAMS({"location", SQL_TEXT, location})};
    bool ok = results_write(db, &request, writer, error);
    free(location);
    db_close(db);
    return ok;
}

static bool status(const Args *args, Writer *writer, Error *error)
{
    Home home;

    if (target_of(args) != NULL)
        return write_status(args, NULL, writer, error);

    bool ok = home_find(&home, error) && home_check_lease(&home, error);
    if (ok && cluster_is_running(&home)) {
        ok = write_status(args, home.path, writer, error);
    } else if (ok) {
        writer_add_column(writer, (Column){.name = "state"});
        writer_add_column(writer, (Column){.name = "location"});
        writer_add_row(writer,
                       (const char *[]){cluster_exists(&home) ? "stopped" : "absent", home.path});
    }
    home_free(&home);
    return ok;
}

static bool url(const Args *args, Writer *writer, Error *error)
{
    Db *db = cli_open_as_it_is(args, error);
    char *text = db ? warehouse_url(target_of(args), error) : NULL;
    bool ok = text != NULL;

    if (ok)
        fprintf(writer->out, "%s\n", text);
    free(text);
    db_close(db);
    return ok;
}

static bool rebuild(const Args *args, Writer *writer, Error *error)
{
    Words selectors = {args->operands.items + 1, args->operands.count - 1, 0};
    Db *db = cli_open_warehouse(args, error);
    RunList runs = {0};
    bool ok = db != NULL && cli_select_own_runs(db, &selectors, &runs, error);

    array_each(run, &runs) {
        bool existed;

        status_show(run->label);
        if (ok && (ok = rebuild_run(db, run->run_id, &existed, error)))
            cli_write_action(writer, run->run_id, run->label, existed ? "rebuilt" : "gone");
    }
    runs_free(&runs);
    db_close(db);
    return ok;
}

static const struct {
    const char *name;
    DbAction *run;
    const char *operand; /* that it needs */
} actions[] = {{"start", start},
               {"stop", stop},
               {"status", status},
               {"url", url},
               {"rebuild", rebuild},
               {"backup", lab_backup, "FILE"},
               {"restore", lab_restore, "FILE"},
               {"adduser", lab_adduser, "NAME"},
               {"distribute", lab_distribute}};

void db_print_actions(void)
{
    for (size_t i = 0; i < LENGTH(actions); i++)
        puts(actions[i].name);
}

static bool reject_action(const char *name, Error *error)
{
    Strings names = {0};

    for (size_t i = 0; i < LENGTH(actions); i++)
        array_push(&names, xstrdup(actions[i].name));
    (void)fail_usage(error, "db has no action \"%s\"", name);
    suggest_nearest(error, name, &names);
    strings_free(&names);
    return false;
}

static bool run(const Args *args, Error *error)
{
    const char *name = args->operands.items[0];
    size_t index = 0;
    Writer writer;

    while (index < LENGTH(actions) && strcmp(actions[index].name, name) != 0)
        index++;
    if (index == LENGTH(actions))
        return reject_action(name, error);
    size_t count = actions[index].operand ? 2 : 1;
    if (args->operands.count < count)
        return fail_usage(error, "db %s needs a %s", name, actions[index].operand);
    if (args->operands.count > count && actions[index].run != rebuild)
        return fail_usage(error, "db %s does not expect \"%s\"", name, args->operands.items[count]);
    if ((args_flag(args, "listen") && actions[index].run != start) ||
        (args_flag(args, "read-only") && actions[index].run != lab_adduser) ||
        (args_flag(args, "force") && actions[index].run != lab_backup))
        return fail_usage(
            error, "--listen goes with start, --read-only with adduser, and --force with backup");

    bool ok = cli_make_writer(args, &writer, error) && actions[index].run(args, &writer, error);
    writer_finish(&writer);
    return ok;
}

const Command db_command = {
    .name = "db",
    .summary = "start, stop, back up or share the database",
    .operands = "ACTION [ARGUMENT]...",
    .fewest_operands = 1,
    .most_operands = ANY_NUMBER,
    .description =
        "Unless --db or RUNSILO_DB names a server, runsilo uses an embedded one. It lives in "
        "RUNSILO_HOME (default: ~/.local/share/runsilo), is started by the first command that "
        "needs "
        "it, and runs until it is stopped.\n\n"
        "start: start the embedded server.\n"
        "stop: stop it, ending any sessions.\n"
        "status: say where it is and whether it runs. Starts nothing.\n"
        "url: print a URI for other programs to connect with.\n"
        "rebuild [RUN]...: derive your runs' entities again from their stored events.\n"
        "backup FILE: write every run to one file.\n"
        "restore FILE: add the runs of such a file, or of one that is there keep the fuller "
        "account.\n"
        "adduser NAME: make a login, or give one a new password, and print that.\n"
        "distribute: on a Citus cluster, spread the runs over its workers.",
    .options =
        (const Option[]){
            {"listen", 0, "HOST:PORT",
             "with start: let others connect from now on; none ends that"},
            {"read-only", 0, NULL, "with adduser: the user cannot load or change runs"},
            {"force", 0, NULL, "with backup: replace a backup of runs that are not here"},
            OPTIONS_OF_OUTPUT,
            OPTION_DB,
            {0}},
    .examples = "  runsilo db status\n"
                "  runsilo db backup runs.backup\n"
                "  runsilo db start --listen 0.0.0.0:5433 && runsilo db adduser ana\n"
                "  runsilo db rebuild mapreduce\n",
    .run = run,
};
