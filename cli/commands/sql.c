#include "base/files.h"
#include "cli/plotting.h"
#include "cli/shared.h"
#include "db/warehouse.h"
#include "report/results.h"

static bool read_sql(const Args *args, Buffer *sql, Error *error)
{
    const char *path = args_value(args, "file");

    if ((path != NULL) == (args->operands.count > 0))
        return fail_usage(error, "sql needs either a QUERY or -f FILE");
    if (path != NULL)
        return file_read(path, sql, error);
    buffer_add(sql, args->operands.items[0]);
    return true;
}

static bool run(const Args *args, Error *error)
{
    Buffer sql = {0};
    Writer writer;
    Plotting plotting = {0};
    Db *db = NULL;

    bool ok = cli_make_writer(args, &writer, error) && read_sql(args, &sql, error) &&
              plotting_start(&plotting, args, NULL, &writer, error) &&
              (db = cli_open_warehouse(args, error)) != NULL;
    if (ok) {
        /* A plot is of one statement, and with a list of parameters no more are accepted. */
        SqlRequest request = {.sql = buffer_text(&sql),
                              .path = args_value(args, "file"),
                              .params = writer.keeps_rows ? (const Param[]){{0}} : NULL,
                              .keeps_writer_open = writer.keeps_rows};

        warehouse_ready_for_user(db);
        ok =
            results_write(db, &request, &writer, error) && plotting_draw(&plotting, &writer, error);
    }
    plotting_free(&plotting);
    db_close(db);
    buffer_free(&sql);
    return ok;
}

const Command sql_command = {
    .name = "sql",
    .summary = "run SQL of your own over all runs",
    .operands = "QUERY",
    .most_operands = 1,
    .description = "Runs SQL and prints each statement's rows. The main tables are run, task, "
                   "attempt, worker, edge, file, replica and transfer; join them on run_id as well "
                   "as on their own keys. Several statements are one transaction.",
    .options =
        (const Option[]){
            {"file", 'f', "FILE", "read the SQL from a file, or from standard input for -"},
            OPTIONS_OF_PLOTTING,
            OPTIONS_OF_OUTPUT,
            OPTION_DB,
            {0},
        },
    .examples = "  runsilo sql \"select r.name, count(*) from run r\n"
                "               join attempt using (run_id) group by 1\"\n"
                "  runsilo sql -f slow_hosts.sql --format csv\n"
                "  runsilo sql \"select started_at, makespan_s from run\" --plot runs.pdf\n",
    .run = run,
};
