/* NetLogger's loader. Its database is a tag here, and each p.id or xwf.id in it is a run. */
#include <unistd.h>

#include "base/files.h"
#include "base/message.h"
#include "cli/shared.h"
#include "compat/netlogger/classic.h"
#include "compat/netlogger/restore.h"
#include "export/bp.h"
#include "input/spool.h"
#include "parsers/netlogger/netlogger.h"

typedef struct {
    const Args *args;
    const char *name;
    Db *db;
    Writer writer;
    ARRAY(Folder) inputs; /* each with the runs of one file */
} Loading;

static bool read_name(Loading *loading, Error *error)
{
    Words pairs = args_values(loading->args, "param");
    bool ok = true;

    array_each(pair, &pairs) {
        Span name, value;

        if (!(ok = ok && classic_split("-p", *pair, &name, &value, error)))
            break;
        if (span_equals(name, "db") && !span_is_empty(value)) {
            loading->name = value.data;
        } else {
            ok = fail_usage(error, "-p takes only db=NAME, not %.*s", SPAN_ARGS(name));
            error_hint(error, "a user, password, host or port goes in the URL, or in ~/.pgpass");
        }
    }
    free(pairs.items);
    return ok;
}

static bool survey_input(Loading *loading, const char *path, bool may_be_empty, Error *error)
{
    bool is_standard = strcmp(path, "-") == 0;
    char *parent = path_parent(path);
    SourceFile file = {.path = xstrdup(path),
                       .name = path_name(is_standard ? "stdin" : path),
                       .shown = xstrdup(is_standard ? "standard input" : path)};
    Folder folder = {.site = {path_absolute(parent), parent, path_absolute(parent)},
                     .name = xstrdup(loading->name)};

    netlogger_add_runs(&folder, &file, 1);
    array_push(&loading->inputs, folder);

    bool ok = folder.failures.count == 0;
    if (!ok)
        *error = folder.failures.items[0];
    else if (folder.sources.count == 0 && !may_be_empty)
        ok = fail(error, "nothing to load in %s: no line has KEY=VALUE pairs with ts and event",
                  file.shown);
    free(file.path);
    free(file.name);
    free(file.shown);
    return ok;
}

/* Before anything is dropped, so that a mistyped path loses nothing. */
static bool survey_inputs(Loading *loading, Error *error)
{
    const Args *args = loading->args;
    Words paths = args_values(args, "input");
    bool only_prepares = args_flag(args, "create") || args_flag(args, "drop"), ok = true;

    array_each(path, &args->operands)
        array_push(&paths, *path);
    array_each(path, &paths)
        ok = ok && survey_input(loading, *path, false, error);
    if (paths.count == 0 && !(only_prepares && isatty(STDIN_FILENO)))
        ok = survey_input(loading, "-", only_prepares, error);
    free(paths.items);
    return ok;
}

static bool drop(Loading *loading, Error *error)
{
    PGresult *tagged = db_query(loading->db,
                                "SELECT run_id, owner = session_user FROM run"
                                " WHERE tags ->> '" CLASSIC_TAG "' = :name ORDER BY run_id",
                                PARAMS({"name", SQL_TEXT, loading->name}), error);
    size_t removed = 0, others = 0;
    bool ok = tagged != NULL, existed;

    for (int row = 0; ok && row < PQntuples(tagged); row++) {
        if (!db_int(tagged, row, 1))
            others++;
        else if ((ok = remove_run(loading->db, (int32_t)db_int(tagged, row, 0), &existed, error)))
            removed += existed;
    }
    if (ok)
        say("--drop removed %zu run%s of yours with the tag " CLASSIC_TAG "=%s, and nothing else",
            removed, plural(removed), loading->name);
    if (ok && others > 0)
        say("%zu run%s of other users with that tag stay%s", others, plural(others),
            others == 1 ? "s" : "");
    PQclear(tagged);
    return ok;
}

/* Puts the lines that the run holds already before the new ones. */
static bool add_stored_lines(Db *db, Source *source, LoadOptions *options, Spool *spool,
                             Error *error)
{
    int64_t run_id;

    if (!db_ask(db,
                "SELECT run_id FROM run WHERE uid = :uid AND system = :system"
                " AND owner = session_user AND :name IN (given_name, name)"
                " ORDER BY given_name IS NOT DISTINCT FROM :name DESC, run_id DESC",
                PARAMS({"uid", SQL_TEXT, source->uid}, {"system", SQL_TEXT, source->system},
                       {"name", SQL_TEXT, options->name}),
                &run_id, error))
        return false;
    if (run_id == 0)
        return true;
    if (!spool_make(spool, NULL, error))
        return false;

    FILE *out = fopen(spool->path, "we");
    bool ok = out != NULL || fail_errno(error, "cannot write in %s", temporary_folder());
    ok =
        ok &&
        db_end(db, db_begin(db, DB_READ, error) && export_bp_lines(db, (int32_t)run_id, out, error),
               error);

    SourceFile file = {0, spool->path, "stored", "the stored run", ok ? ftell(out) : 0};
    if (out != NULL && fclose(out) != 0 && ok)
        ok = fail_errno(error, "cannot write in %s", temporary_folder());
    if (ok && file.bytes > 0)
        netlogger_add_earlier(source, &file);
    options->extends_stored = true;
    return ok;
}

static int32_t load_source(Loading *loading, Source *source, Error *error)
{
    const BpRun *run = source->details;
    TagChanges tags = {0};
    LoadOptions options = {.tags = &tags,
                           .parse.drops_repeats = !args_flag(loading->args, "no-unique")};
    Spool spool = {-1};

    free(source->name);
    source->name = xasprintf("%s%s%s", loading->name, *run->key ? "/" : "", run->key);
    options.name = source->name;
    tags_set(&tags, span_of(CLASSIC_TAG), span_of(loading->name));
    /* Within one database, lines with the same key are one run whenever they come. */
    if (run->system == NULL) {
        free(source->uid);
        strings_free(&source->known_as);
        source->uid = xstrdup(*run->key ? run->key : "lines");
        source_prove_by(source, source->uid);
    }

    bool ok = run->system != NULL || add_stored_lines(loading->db, source, &options, &spool, error);
    int32_t run_id = ok ? cli_load_run(loading->db, source, &options, &loading->writer, error) : 0;
    if (spool.fd >= 0)
        close(spool.fd);
    tags_free(&tags);
    return run_id;
}

static bool load_input(Loading *loading, Folder *input, Error *error)
{
    const char *state = args_value(loading->args, "restore");
    SourceFile file = input->sources.items[0].files.items[0];
    Buffer run_ids = {0};
    bool is_finished = false;
    Restore restore;

    bool ok = state == NULL || (restore_start(&restore, state, file.path, loading->name, error) &&
                                restore_is_finished(loading->db, &restore, &is_finished, error));
    if (is_finished) {
        say("%s is loaded already, as %s records", file.shown, state);
        return ok;
    }
    array_each(source, &input->sources) {
        int32_t run_id = ok ? load_source(loading, source, error) : 0;

        ok = run_id != 0;
        buffer_printf(&run_ids, "%s%d", run_ids.length ? "," : "", run_id);
    }
    ok = ok && (state == NULL ||
                restore_record(loading->db, &restore, buffer_text(&run_ids), file.shown, error));
    buffer_free(&run_ids);
    return ok;
}

static bool run(const Args *args, Error *error)
{
    Loading loading = {args, CLASSIC_DEFAULT_NAME};

    /* Adding to a run reads it and then replaces it, so one loader works on a name at a time. */
    bool ok = cli_make_writer(args, &loading.writer, error) && read_name(&loading, error) &&
              (loading.db = classic_open(args, error)) != NULL && survey_inputs(&loading, error) &&
              loader_admit(loading.db, error) &&
              db_run(loading.db,
                     "SELECT pg_advisory_lock("
                     "hashtextextended('runsilo nl_loader ' || session_user || ' ' || :name, 0))",
                     PARAMS({"name", SQL_TEXT, loading.name}), error) &&
              (!args_flag(args, "drop") || drop(&loading, error));
    array_each(input, &loading.inputs) {
        ok = ok && (input->sources.count == 0 || load_input(&loading, input, error));
        folder_free(input);
    }
    db_close(loading.db);
    writer_finish(&loading.writer);
    free(loading.inputs.items);
    return ok;
}

const Command nl_loader_command = {
    .name = "nl_loader",
    .summary = "NetLogger's loader: add BP lines to a named set of runs",
    .operands = "[FILE]...",
    .most_operands = ANY_NUMBER,
    .replaces_tool = true,
    .description =
        "Loads BP lines into the runs of yours that have the tag db=NAME, one run for each p.id or "
        "xwf.id. Lines are added to those that a run has. One that it has already is not stored "
        "again, so a repeat loses and doubles nothing.",
    .options =
        (const Option[]){
            OPTION_URL,
            {"param", 'p', "db=NAME", "the tag (default: " CLASSIC_DEFAULT_NAME ")"},
            {"input", 'i', "FILE", "what to load (default: standard input); may be repeated"},
            {"create", 'C', NULL, "create the tables, as any command does if they are missing"},
            {"drop", 'D', NULL, "first remove your own runs with that tag"},
            {"no-unique", 'U', NULL, "keep lines that are repeated within one input"},
            {"restore", 'r', "STATE", "record finished inputs in this file, and pass over those"},
            OPTION_VERBOSE,
            OPTIONS_OF_OUTPUT,
            {0},
        },
    .examples = "  nl_loader -p db=quake --no-unique --drop --restore=quake.state -i all.bp\n"
                "  cat *.bp | nl_loader -u postgresql://db.example.org/runs -p db=quake\n",
    .run = run,
};
