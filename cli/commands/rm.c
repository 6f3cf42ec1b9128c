#include <unistd.h>

#include "base/message.h"
#include "cli/shared.h"
#include "loader/loader.h"

static bool confirm(const RunList *runs, Error *error)
{
    char answer[16] = "";

    if (!isatty(STDIN_FILENO))
        return fail_usage(error,
                          "there is no terminal to ask on, so give --yes to remove %zu run%s",
                          runs->count, plural(runs->count));
    array_each(run, runs)
        say("to remove: %s (id %d)", run->label, run->run_id);
    fprintf(stderr, "Remove %zu run%s? [y/N] ", runs->count, plural(runs->count));
    return (fgets(answer, sizeof(answer), stdin) != NULL && (*answer == 'y' || *answer == 'Y')) ||
           fail(error, "nothing was removed");
}

static bool run(const Args *args, Error *error)
{
    RunList runs = {0};
    Writer writer;
    Db *db = NULL;

    bool ok = cli_make_writer(args, &writer, error) &&
              (db = cli_open_warehouse(args, error)) != NULL &&
              cli_select_own_runs(db, &args->operands, &runs, error) &&
              (args_flag(args, "yes") || confirm(&runs, error));
    array_each(stored, &runs) {
        bool existed;

        if (ok && (ok = remove_run(db, stored->run_id, &existed, error)))
            cli_write_action(&writer, stored->run_id, stored->label, existed ? "removed" : "gone");
    }
    db_close(db);
    writer_finish(&writer);
    runs_free(&runs);
    return ok;
}

const Command rm_command = {
    .name = "rm",
    .summary = "remove runs from the warehouse",
    .operands = "RUN...",
    .fewest_operands = 1,
    .most_operands = ANY_NUMBER,
    .description = "Removes runs of yours from the warehouse, after asking. Their logs are not "
                   "touched. " HELP_ON_RUN,
    .options =
        (const Option[]){{"yes", 'y', NULL, "do not ask"}, OPTIONS_OF_OUTPUT, OPTION_DB, {0}},
    .examples = "  runsilo rm first-try\n"
                "  runsilo rm 'scratch*' tag:draft=yes --yes\n",
    .run = run,
};
