#include "cli/shared.h"
#include "loader/loader.h"

static bool read_changes(const Args *args, TagChanges *changes, Error *error)
{
    Words removed = args_values(args, "remove");

    array_each(key, &removed)
        tags_unset(changes, span_of(*key));
    free(removed.items);
    for (size_t i = 1; i < args->operands.count; i++) {
        if (!tags_set_pair(changes, args->operands.items[i], error))
            return false;
    }
    return changes->count > 0 || fail_usage(error, "tag needs KEY=VALUE or --remove KEY");
}

static bool tag_runs(Db *db, const char *selector, const TagChanges *changes, Writer *writer,
                     Error *error)
{
    RunList runs = {0};
    bool ok = cli_select_own_runs(db, &(Words){&selector, 1, 1}, &runs, error);

    array_each(run, &runs) {
        bool changed;

        if (ok && (ok = tags_apply(db, run->run_id, changes, &changed, error)))
            cli_write_action(writer, run->run_id, run->label, changed ? "tagged" : "unchanged");
    }
    runs_free(&runs);
    return ok;
}

static bool run(const Args *args, Error *error)
{
    TagChanges changes = {0};
    Writer writer;
    Db *db = NULL;

    bool ok = cli_make_writer(args, &writer, error) && read_changes(args, &changes, error) &&
              (db = cli_open_warehouse(args, error)) != NULL &&
              tag_runs(db, args->operands.items[0], &changes, &writer, error);
    db_close(db);
    writer_finish(&writer);
    tags_free(&changes);
    return ok;
}

const Command tag_command = {
    .name = "tag",
    .summary = "set or remove tags on runs",
    .operands = "RUN KEY=VALUE...",
    .fewest_operands = 1,
    .most_operands = ANY_NUMBER,
    .description =
        "Sets tags on each of your runs that RUN matches. A value that is a plain decimal "
        "is stored as a number, and sorts as one. " HELP_ON_RUN,
    .options =
        (const Option[]){
            {"remove", 0, "KEY", "remove this tag; may be repeated"},
            OPTIONS_OF_OUTPUT,
            OPTION_DB,
            {0},
        },
    .examples = "  runsilo tag mapreduce workers=4 site=campus\n"
                "  runsilo tag 'sweep*' --remove draft\n",
    .run = run,
};
