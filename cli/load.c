#include <inttypes.h>

#include "base/interrupt.h"
#include "base/message.h"
#include "cli/shared.h"
#include "loader/loader.h"

typedef struct {
    const Args *args;
    Db *db; /* opened for the first run, so that a mistyped path starts no server */
    LoadOptions options;
    TagChanges tags;
    TagPattern *pattern;
    Writer writer;
    bool has_failed;
} Loading;

static TagChanges tags_for(const Loading *loading, const Source *source)
{
    TagChanges tags = {0};

    if (loading->pattern != NULL && !tag_pattern_match(loading->pattern, source->shown, &tags) &&
        !tag_pattern_match(loading->pattern, source->location, &tags))
        say("warning: --tag-from does not match %s", source->location);
    tags_add_all(&tags, &loading->tags);
    return tags;
}

static bool rehearse(Loading *loading, const Source *source, const LoadOptions *options,
                     Error *error)
{
    SinkTotals totals;

    if (!parser_run(source, &loading->options.parse, (SinkOutput){0}, &totals, error))
        return false;

    char *action =
        xasprintf("not stored: %s, %" PRId64 " events, %" PRId64 " lines skipped, tags {%.*s}",
                  source->system, totals.events, totals.problems,
                  SPAN_ARGS(buffer_span(&options->tags->members)));
    cli_write_action(&loading->writer, 0, options->name ? options->name : source->name, action);
    free(action);
    return true;
}

static bool connect_once(Loading *loading, Error *error)
{
    if (loading->db != NULL)
        return true;
    loading->db = cli_open_warehouse(loading->args, error);
    return loading->db != NULL && loader_admit(loading->db, error);
}

/* One run that fails does not stop the others, but a database that fails does. */
static bool on_run(void *context, const Source *source)
{
    Loading *loading = context;
    bool is_dry = args_flag(loading->args, "dry-run");
    Error error;

    if (!is_dry && !connect_once(loading, &error)) {
        loading->has_failed = true;
        say_error(&error);
        return false;
    }

    TagChanges tags = tags_for(loading, source);
    LoadOptions options = loading->options;
    char *name = options.name ? source_name_as(source, options.name) : NULL;
    options.name = name;
    options.tags = &tags;

    bool ok = is_dry ? rehearse(loading, source, &options, &error)
                     : cli_load_run(loading->db, source, &options, &loading->writer, &error) != 0;
    free(name);
    tags_free(&tags);
    if (!ok && !interrupted()) {
        error_context(&error, "cannot load %s", source->shown);
        say_error(&error);
    }
    loading->has_failed = loading->has_failed || !ok;
    return is_dry || PQstatus(loading->db) == CONNECTION_OK;
}

static bool read_options(Loading *loading, Discovery *discovery, Error *error)
{
    const Args *args = loading->args;
    const char *pattern = args_value(args, "tag-from");
    Words pairs = args_values(args, "tag");
    bool ok = cli_make_writer(args, &loading->writer, error) &&
              cli_prepare_parsing(args, discovery, &loading->options.parse, error);

    array_each(pair, &pairs)
        ok = ok && tags_set_pair(&loading->tags, *pair, error);
    free(pairs.items);
    loading->options.name = args_value(args, "name");
    if (ok && loading->options.name != NULL && loading->options.name[0] == '\0')
        return fail_usage(error, "--name cannot be empty");
    return ok && (pattern == NULL || (loading->pattern = tag_pattern_new(pattern, error)) != NULL);
}

static bool run(const Args *args, Error *error)
{
    Loading loading = {.args = args};
    Discovery discovery = {.context = &loading, .on_run = on_run};
    bool ok = read_options(&loading, &discovery, error) && cli_discover(args, &discovery);

    db_close(loading.db);
    writer_finish(&loading.writer);
    tag_pattern_free(loading.pattern);
    tags_free(&loading.tags);
    return ok && !loading.has_failed;
}

const Command load_command = {
    .name = "load",
    .summary = "find the runs in files, folders or archives, and store them",
    .operands = "PATH...",
    .fewest_operands = 1,
    .most_operands = ANY_NUMBER,
    .description =
        "Finds the runs under each PATH and stores them. A PATH is a log, a run's folder, a folder "
        "of runs, or a tar or zip archive of any of those.\n\n"
        "A run is known by its content, so loading it again changes nothing. If its logs have "
        "grown, it is replaced and keeps its id and tags. A shorter copy never replaces a longer "
        "one. A line that cannot be read is skipped and kept in the table load_problem.",
    .options =
        (const Option[]){
            {"name", 0, "NAME", "name the run; under a new name, a stored run is stored again"},
            {"tag", 0, "KEY=VALUE", "tag each run; may be repeated"},
            {"tag-from", 0, "REGEX", "tag each run with the named groups that match in its path"},
            {"dry-run", 0, NULL, "read everything and store nothing"},
            OPTIONS_OF_PARSING,
            OPTIONS_OF_OUTPUT,
            OPTION_DB,
            {0},
        },
    .examples = "  runsilo load vine-run-info\n"
                "  runsilo load baseline.tar.zst --name baseline --tag site=campus\n"
                "  runsilo load sweep --tag-from 'w(?<workers>\\d+)_rep(?<rep>\\d+)'\n",
    .run = run,
};
