#include "cli/loading.h"

static bool run(const Args *args, Error *error)
{
    Writer writer;

    if (!cli_make_writer(args, &writer, error))
        return false;

    bool ok = loading_run(&(Loading){args, &writer, .follows = args_flag(args, "follow")}, error);
    writer_finish(&writer);
    return ok;
}

const Command load_command = {
    .name = "load",
    .summary = "find the runs in files, folders or archives, and store them",
    .operands = "PATH...",
    .fewest_operands = 1,
    .most_operands = ANY_NUMBER,
    .description =
        "Finds the runs under each PATH and stores them. A PATH is a log, a run's folder, a folder "
        "of runs, or a tar or zip archive of any of those. It may also be a pipe or - that carries "
        "a trace, or the postgresql:// URI of Kepler's provenance database.\n\n"
        "A run is known by its content, so loading it again changes nothing. A fuller account "
        "of it, a newer runsilo or another --tz replaces it, and it keeps its id, name and tags. A "
        "different run at the same path is a new run. A line that cannot be read is skipped and "
        "kept in the table load_problem.",
    .options =
        (const Option[]){
            OPTIONS_OF_LOADING,
            {"follow", 'f', NULL, "keep up with logs as they grow, until their runs end"},
            {"into", 0, "NAME",
             "with --follow, append traces to a run that other collectors share"},
            {"force", 0, NULL, "parse it again and replace the stored run, even a fuller one"},
            {"jobs", 'j', "N", "load so many runs at a time, in no fixed order"},
            {"dry-run", 0, NULL, "store nothing, and show the first events and what is skipped"},
            OPTIONS_OF_PARSING,
            OPTIONS_OF_OUTPUT,
            OPTION_DB,
            {0},
        },
    .examples = "  runsilo load vine-run-info\n"
                "  runsilo load baseline.tar.zst --name baseline --tag site=campus\n"
                "  runsilo load sweep --tag-from 'w(?<workers>\\d+)_rep(?<rep>\\d+)'\n"
                "  runsilo load --follow vine-run-info/most-recent\n"
                "  zcat trace.json.gz | runsilo load - --keep anomalies --name solver\n"
                "  runsilo load --follow --into solver trace-rank3.json\n",
    .run = run,
};
