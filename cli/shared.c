#include "cli/shared.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/message.h"
#include "db/warehouse.h"
#include "loader/foreign.h"
#include "loader/outdated.h"
#include "parsers/described/described.h"
#include "parsers/discover/parsers.h"
#include "report/functions.h"

static Db *brought_up_to_date(Db *db)
{
    if (db != NULL) {
        warehouse_sweep(db);
        rederive_outdated_runs(db);
    }
    return db;
}

Db *cli_open_warehouse(const Args *args, Error *error)
{
    return cli_open_target(args_value(args, "db"), error);
}

Db *cli_open_as_it_is(const Args *args, Error *error)
{
    Db *db =
        warehouse_open_as_it_is(warehouse_target(args_value(args, "db")), functions_define, error);

    return brought_up_to_date(db);
}

Db *cli_open_target(const char *given, Error *error)
{
    Db *db = warehouse_open(warehouse_target(given), functions_define, error);

    return brought_up_to_date(db);
}

bool cli_open_catalog(const Args *args, Catalog *catalog, Error *error)
{
    Words folders = args_values(args, "queries");
    bool ok = catalog_open(catalog, CATALOG_REPORTS, &folders, error);

    free(folders.items);
    return ok;
}

bool cli_make_writer(const Args *args, Writer *writer, Error *error)
{
    static const char *const names[] = {
        [FORMAT_TABLE] = "table", [FORMAT_CSV] = "csv", [FORMAT_JSON] = "json"};
    const char *name = args_value(args, "format");

    *writer = (Writer){.out = stdout, .is_raw = args_flag(args, "raw")};
    for (; writer->format < LENGTH(names); writer->format++) {
        if (name == NULL || strcmp(name, names[writer->format]) == 0)
            return true;
    }
    return fail_usage(error, "--format is table, csv or json, not \"%s\"", name);
}

static void tell_failure(void *context, const Error *error)
{
    (void)context;
    say_error(error);
}

bool cli_prepare_parsing(const Args *args, Discovery *discovery, ParseOptions *options,
                         Error *error)
{
    const char *parser = args_value(args, "parser");

    discovery->on_failure = tell_failure;
    discovery->read_database = foreign_read;
    options->zone = args_value(args, "tz");
    options->is_strict = args_flag(args, "strict");
    if (options->zone != NULL && !zone_is_known(options->zone)) {
        (void)fail_usage(error, "unknown time zone \"%s\"", options->zone);
        error_hint(error, "give a name such as America/Chicago, UTC, or an offset such as +05:30");
        return false;
    }

    Words folders = args_values(args, "formats");
    bool ok = formats_open(&folders, error) &&
              (parser == NULL || (discovery->only = parser_named(parser, error)) != NULL);
    free(folders.items);
    return ok;
}

void cli_tell_passed_over(size_t files, size_t runs)
{
    if (files > 0 && runs > 0)
        say("passed over %zu file%s with no run in %s", files, plural(files),
            files == 1 ? "it" : "them");
}

bool cli_discover(const Args *args, Discovery *discovery)
{
    discover(discovery, args->operands.items, args->operands.count);
    cli_tell_passed_over(discovery->passed_over, discovery->runs);
    discovery_free(discovery);
    return discovery->failures == 0;
}

bool cli_select_own_runs(Db *db, const Words *selectors, RunList *runs, Error *error)
{
    RunList matched = {0};
    bool ok = runs_select(db, selectors, &matched, error);

    array_each(run, &matched) {
        if (run->is_own)
            array_push(runs, (RunRef){run->run_id, xstrdup(run->label), true});
    }

    size_t others = matched.count - runs->count;
    if (ok && others > 0 && runs->count == 0 && selectors->count > 0)
        ok = fail(error, "%s is not yours, and only its owner can change a run",
                  matched.items[0].label);
    else if (ok && others > 0)
        say("leaving out %zu run%s of other users", others, plural(others));
    runs_free(&matched);
    return ok;
}

const char *cli_action_name(LoadAction action)
{
    static const char *const actions[] = {[LOAD_ADDED] = "loaded",
                                          [LOAD_REPLACED] = "replaced",
                                          [LOAD_UNCHANGED] = "unchanged",
                                          [LOAD_TAGGED] = "tagged",
                                          [LOAD_KEPT] = "kept"};

    return actions[action];
}

void cli_tell_load(Writer *writer, const Source *source, const char *wanted_name,
                   const LoadResult *result)
{
    if (result->is_renamed)
        say("another run is named %s, so %s is loaded as %s",
            wanted_name ? wanted_name : source->name, source->shown, result->name);
    if (result->action == LOAD_KEPT)
        say("%s is a shorter copy of the run %s, which is kept; --force replaces that, and --name "
            "loads this as a separate run",
            source->shown, result->name);
    if (result->displaced[0] != '\0')
        say(DISPLACED_MESSAGE, source->shown, result->displaced);
    if (result->action <= LOAD_REPLACED && result->skipped_lines > 0)
        say("%s: %" PRId64 " line%s skipped; see: select * from load_problem where run_id = %d",
            result->name, result->skipped_lines, plural((size_t)result->skipped_lines),
            result->run_id);
    if (writer != NULL)
        cli_write_action(writer, result->run_id, result->name, cli_action_name(result->action));
}

int32_t cli_load_run(Db *db, const Source *source, const LoadOptions *options, Writer *writer,
                     Error *error)
{
    LoadResult result;
    bool ok = load_run(db, source, options, &result, error);

    if (ok)
        cli_tell_load(writer, source, options->name, &result);
    free(result.name);
    return ok ? result.run_id : 0;
}

void cli_write_action(Writer *writer, int32_t run_id, const char *name, const char *action)
{
    if (writer->columns.count == 0) {
        writer_add_column(writer, (Column){.name = "id", .type = CELL_INTEGER});
        writer_add_column(writer, (Column){.name = "name"});
        writer_add_column(writer, (Column){.name = "action"});
    }
    writer_add_row(writer, (const char *[]){run_id ? INT_TEXT(run_id) : NULL, name, action});
}
