#include <unistd.h>

#include "cli/shared.h"
#include "db/programs.h"
#include "db/warehouse.h"

static void add_setting(Buffer *conninfo, const char *keyword, const char *value)
{
    buffer_printf(conninfo, "%s='", keyword);
    for (; *value != '\0'; value++)
        buffer_printf(conninfo, *value == '\'' || *value == '\\' ? "\\%c" : "%c", *value);
    buffer_add(conninfo, "' ");
}

/* Anyone can read a command line, so the password goes through the environment. */
static char *conninfo_for_psql(Db *db)
{
    PQconninfoOption *options = PQconninfo(db);
    Buffer conninfo = {0};

    /* psql may be built on an older libpq, which would refuse the newer one's defaults. */
    for (const PQconninfoOption *option = options; option && option->keyword; option++) {
        if (option->val == NULL || strcmp(option->keyword, "fallback_application_name") == 0 ||
            (option->compiled != NULL && strcmp(option->val, option->compiled) == 0 &&
             (option->envvar == NULL || getenv(option->envvar) == NULL)))
            continue;
        if (strcmp(option->keyword, "password") == 0)
            setenv("PGPASSWORD", option->val, 1);
        else
            add_setting(&conninfo, option->keyword, option->val);
    }
    PQconninfoFree(options);
    return buffer_take(&conninfo);
}

/* So that a report's file finds the private functions. A pooler would refuse the option. */
static void pass_search_path_on(Db *db)
{
    PGresult *path =
        db_query(db, "SELECT replace(current_setting('search_path'), ' ', '\\ '), pg_backend_pid()",
                 NULL, &(Error){0});
    const char *given = getenv("PGOPTIONS");

    if (path != NULL && db_int(path, 0, 1) == PQbackendPID(db)) {
        char *options = xasprintf("-c search_path=%s %s", db_text(path, 0, 0), given ? given : "");

        setenv("PGOPTIONS", options, 1);
        free(options);
    }
    PQclear(path);
}

static bool run(const Args *args, Error *error)
{
    char *psql = find_psql(error);
    Db *db = psql ? cli_open_as_it_is(args, error) : NULL;
    Words words = {0};

    if (db == NULL) {
        free(psql);
        return false;
    }
    warehouse_ready_for_user(db);

    pass_search_path_on(db);

    char *conninfo = conninfo_for_psql(db);
    db_close(db);
    array_push(&words, psql);
    array_push(&words, "--dbname");
    array_push(&words, conninfo);
    array_each(word, &args->operands)
        array_push(&words, *word);
    array_push(&words, NULL);
    execv(psql, (char *const *)words.items);

    error_set_errno(error, "cannot run %s", psql);
    free(words.items);
    free(conninfo);
    free(psql);
    return false;
}

const Command psql_command = {
    .name = "psql",
    .summary = "open PostgreSQL's own shell on the warehouse",
    .operands = "[PSQL_ARGUMENT]...",
    .most_operands = ANY_NUMBER,
    .passes_options_on = true,
    .description =
        "Starts psql, connected to the warehouse. Any other arguments go to psql. There, "
        "\\dt+ lists the tables and \\d+ attempt describes one.",
    .options = (const Option[]){OPTION_DB, {0}},
    .examples = "  runsilo psql\n"
                "  runsilo psql -c '\\d+ attempt'\n"
                "  runsilo psql -v run_id=3 -f queries/run/summary.sql\n",
    .run = run,
};
