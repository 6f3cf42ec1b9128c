#include "base/assets.h"
#include "base/message.h"
#include "cli/shared.h"
#include "report/results.h"

static bool check_sort_key(const char *key, Error *error)
{
    static const char *const columns[] = {"id",    "name",    "owner",      "system",
                                          "state", "outcome", "started_at", "makespan_s",
                                          "tasks", "workers"};

    for (size_t i = 0; i < LENGTH(columns); i++) {
        if (strcmp(key, columns[i]) == 0)
            return true;
    }
    return span_starts_with(span_of(key), "tag:") ||
           fail_usage(error, "--sort takes a column of the list or tag:KEY, not \"%s\"", key);
}

/* As a PostgreSQL array. */
static bool select_ids(Db *db, const Words *selectors, Buffer *ids, Error *error)
{
    RunList runs = {0};
    bool ok = runs_select(db, selectors, &runs, error);

    buffer_add_char(ids, '{');
    array_each(run, &runs)
        buffer_printf(ids, "%s%d", run == runs.items ? "" : ",", run->run_id);
    buffer_add_char(ids, '}');
    runs_free(&runs);
    return ok;
}

static bool list(Db *db, const Words *selectors, const char *sort_key, Writer *writer, Error *error)
{
    Buffer ids = {0};
    bool ok = db_begin(db, DB_READ, error) &&
              (selectors->count == 0 || select_ids(db, selectors, &ids, error));
    SqlRequest request = {.sql = asset_text("cli/commands/runs.sql"),
                          .params = PARAMS({"ids", SQL_TEXT, ids.length ? buffer_text(&ids) : NULL},
                                           {"sort", SQL_TEXT, sort_key}),
                          .keeps_writer_open = true};

    ok = db_end(db, ok && results_write(db, &request, writer, error), error);
    if (ok && writer->row_count == 0)
        say("no run is stored yet: start with `runsilo load PATH`");
    writer_finish(writer);
    buffer_free(&ids);
    return ok;
}

static bool run(const Args *args, Error *error)
{
    const char *sort_key = args_flag(args, "sort") ? args_value(args, "sort") : "id";
    Writer writer;

    if (!cli_make_writer(args, &writer, error) || !check_sort_key(sort_key, error))
        return false;

    Db *db = cli_open_warehouse(args, error);
    bool ok = db != NULL && list(db, &args->operands, sort_key, &writer, error);
    db_close(db);
    return ok;
}

const Command runs_command = {
    .name = "runs",
    .summary = "list the stored runs",
    .operands = "[RUN]...",
    .most_operands = ANY_NUMBER,
    .description = "Lists all stored runs, or those named. " HELP_ON_RUN,
    .options =
        (const Option[]){
            {"sort", 0, "KEY", "sort by a column or by tag:KEY; numbers sort as numbers"},
            OPTIONS_OF_OUTPUT,
            OPTION_DB,
            {0},
        },
    .examples = "  runsilo runs\n"
                "  runsilo runs 'sweep*' --sort tag:workers\n"
                "  runsilo runs tag:site=campus --format json\n",
    .run = run,
};
