/* The TaskVine Report Tool's two commands. */
#include <glob.h>

#include "base/files.h"
#include "base/message.h"
#include "cli/commands/serve.h"
#include "cli/shared.h"
#include "compat/vine/csv.h"

#define IGNORED "accepted, and changes nothing"
#define OPTION_LOGS_DIR                                                             \
    {                                                                               \
        "logs-dir", 0, "DIR", "the folder of the runs' folders (default: this one)" \
    }
#define OPTION_VERSION                            \
    {                                             \
        "version", 'v', NULL, "print the version" \
    }

typedef struct {
    Db *db;
    Writer writer;
    const char *folder; /* of the run that is being loaded */
    bool has_failed;
} Parsing;

static const char *logs_folder(const Args *args)
{
    return args_flag(args, "logs-dir") ? args_value(args, "logs-dir") : ".";
}

static bool has_logs(const char *folder)
{
    char *logs = path_join(folder, "vine-logs");
    bool answer = path_is_folder(logs);

    free(logs);
    return answer;
}

/* A link such as most-recent and its target are one folder. */
static void add_folder(Dict *folders, const char *path)
{
    char *real = path_absolute(path);

    dict_add(folders, span_of(real), NULL);
    free(real);
}

/* False if nothing matches. */
static bool add_matches(Dict *folders, const char *top, const char *pattern)
{
    Buffer full = {0};
    glob_t found = {0};

    for (const char *c = top; *c != '\0' && pattern[0] != '/'; c++)
        buffer_printf(&full, "%s%c%s", strchr("*?[\\", *c) ? "\\" : "", *c, c[1] ? "" : "/");
    buffer_add(&full, pattern);

    bool has_any = glob(buffer_text(&full), 0, NULL, &found) == 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        if (has_logs(found.gl_pathv[i]))
            add_folder(folders, found.gl_pathv[i]);
        else if (path_is_folder(found.gl_pathv[i]))
            say("passing over %s, which has no vine-logs", found.gl_pathv[i]);
    }
    globfree(&found);
    buffer_free(&full);
    return has_any;
}

/* A template is a name in the logs' folder, or a path to one, as a shell completes it. */
static void add_template(Dict *folders, const char *top, const char *template)
{
    Span bare = span_of(template);

    if (span_skip(&bare, "'"))
        span_drop(&bare, "'");
    bare = span_unquoted(bare);

    char *pattern = xstrndup(bare.data, bare.length);
    char *name = path_name(pattern);

    if (!add_matches(folders, top, pattern) && !add_matches(folders, top, name) &&
        !add_matches(folders, ".", pattern))
        say("warning: nothing in %s matches %s", top, pattern);
    free(name);
    free(pattern);
}

static void add_all_below(Dict *folders, Dict *seen, const char *folder)
{
    size_t known = seen->keys.count;
    Strings names = {0};
    Error error;

    add_folder(seen, folder);
    if (has_logs(folder))
        add_folder(folders, folder);
    else if (seen->keys.count > known && !folder_list(folder, &names, &error))
        say_error(&error);
    array_each(name, &names) {
        char *path = path_join(folder, *name);

        if (path_is_folder(path))
            add_all_below(folders, seen, path);
        free(path);
    }
    strings_free(&names);
}

static bool on_run(void *context, const Source *source)
{
    Parsing *parsing = context;
    char *tables = path_join(parsing->folder, "csv-files");
    TagChanges no_tags = {0};
    Error error;
    int32_t run_id = cli_load_run(parsing->db, source, &(LoadOptions){.tags = &no_tags},
                                  &parsing->writer, &error);

    /* vine_report goes by where a run came from, so a copy that has moved is found here now. */
    if (run_id == 0 ||
        !db_run(parsing->db,
                "UPDATE run SET source = :source WHERE run_id = :run_id AND source <> :source",
                PARAMS({"run_id", SQL_INTEGER, INT_TEXT(run_id)},
                       {"source", SQL_TEXT, source->location}),
                &error) ||
        !export_vine_csv(parsing->db, run_id, tables, &error)) {
        error_context(&error, "%s", source->shown);
        say_error(&error);
        parsing->has_failed = true;
    }
    free(tables);
    return PQstatus(parsing->db) == CONNECTION_OK;
}

static bool find_folders(const Args *args, Dict *folders, Error *error)
{
    Words patterns = args_values(args, "templates");
    bool is_recursive = args_flag(args, "recursive");
    bool ok = patterns.count > 0 || is_recursive ||
              fail_usage(error, "vine_parse needs --templates PATTERN... or -R");
    Dict seen = {0};

    array_each(operand, &args->operands)
        array_push(&patterns, *operand);
    for (size_t i = 0; ok && i < patterns.count; i++)
        add_template(folders, logs_folder(args), patterns.items[i]);
    if (is_recursive)
        add_all_below(folders, &seen, logs_folder(args));
    dict_free(&seen);
    free(patterns.items);
    return ok && (folders->keys.count > 0 || fail(error, "no folder with vine-logs was found"));
}

static bool run_parse(const Args *args, Error *error)
{
    Parsing parsing = {0};
    Discovery discovery = {.context = &parsing, .on_run = on_run};
    ParseOptions unused;
    Dict folders = {0};

    if (args_flag(args, "version"))
        return puts("runsilo " RUNSILO_VERSION) >= 0;
    if (args_flag(args, "checkpoint-pkl-files") || args_flag(args, "load-pkl-files"))
        say("there are no pickle files: what they held is in the database, for `runsilo sql`");

    bool ok = cli_make_writer(args, &parsing.writer, error) &&
              cli_prepare_parsing(args, &discovery, &unused, error) &&
              find_folders(args, &folders, error) &&
              (parsing.db = cli_open_warehouse(args, error)) != NULL &&
              loader_admit(parsing.db, error);
    for (size_t i = 0; ok && i < folders.keys.count; i++) {
        char *logs = path_join(parsing.folder = folders.keys.items[i].data, "vine-logs");

        discover(&discovery, &(const char *){logs}, 1);
        free(logs);
    }
    ok = ok && discovery.failures == 0 && !parsing.has_failed;
    discovery_free(&discovery);
    db_close(parsing.db);
    writer_finish(&parsing.writer);
    dict_free(&folders);
    return ok;
}

const Command vine_parse_command = {
    .name = "vine_parse",
    .summary = "the TaskVine Report Tool's parser: load runs and write their csv-files",
    .operands = "--templates PATTERN...",
    .most_operands = ANY_NUMBER,
    .replaces_tool = true,
    .description = "Loads each folder that matches and has vine-logs, and writes csv-files in it "
                   "under the Report Tool's names and headers. No table is thinned.",
    .options = (const Option[]){{"templates", 0, "PATTERN", "names or globs of runs' folders"},
                                {"recursive", 'R', NULL, "take every such folder, at any depth"},
                                OPTION_LOGS_DIR,
                                {"checkpoint-pkl-files", 0, NULL, IGNORED},
                                {"load-pkl-files", 0, NULL, IGNORED},
                                {"debug", 0, NULL, IGNORED},
                                {"downsampling", 0, "N", IGNORED},
                                {"downsample-task-count", 0, "N", IGNORED},
                                {"downsample-point-count", 0, "N", IGNORED},
                                OPTION_VERSION,
                                OPTIONS_OF_OUTPUT,
                                OPTION_DB,
                                {0}},
    .examples = "  vine_parse --logs-dir vine-run-info --templates 'exp*' baseline\n",
    .run = run_parse,
};

static bool run_report(const Args *args, Error *error)
{
    if (args_flag(args, "version"))
        return puts("runsilo " RUNSILO_VERSION) >= 0;
    if (!path_is_folder(logs_folder(args)))
        return fail(error, "there is no folder %s", logs_folder(args));

    char *folder = path_absolute(logs_folder(args));
    say("showing the runs that were loaded from %s", folder);

    bool ok = serve(args, "0.0.0.0", strcmp(folder, "/") == 0 ? NULL : folder, error);
    free(folder);
    return ok;
}

const Command vine_report_command = {
    .name = "vine_report",
    .summary = "the TaskVine Report Tool's server: show the runs from a folder",
    .operands = "",
    .replaces_tool = true,
    .description = "Like serve, but it lists only the runs that were loaded from a folder, and "
                   "listens on every address of this machine.",
    .options = (const Option[]){OPTION_LOGS_DIR,
                                {"host", 0, "HOST", "listen on this address (default: 0.0.0.0)"},
                                OPTIONS_OF_SERVING,
                                {"downsample-task-bars", 0, "N", IGNORED},
                                {"downsample-points", 0, "N", IGNORED},
                                OPTION_VERSION,
                                {0}},
    .examples = "  vine_report --logs-dir vine-run-info\n",
    .run = run_report,
};
