#include <unistd.h>

#include "base/files.h"
#include "cli/shared.h"
#include "export/bp.h"

/* A file that is there already stays as it is until the new one is whole. */
static bool export_to_file(Db *db, const RunList *runs, const char *path, Error *error)
{
    bool is_special = access(path, F_OK) == 0 && !path_is_file(path);
    char *partial = is_special ? xstrdup(path) : xasprintf("%s.%d.part", path, getpid());
    FILE *out = fopen(partial, "we");
    bool ok = out ? export_bp(db, runs, out, error) : fail_errno(error, "cannot write %s", path);

    if (out != NULL && (fclose(out) != 0 || (ok && !is_special && rename(partial, path) != 0)) &&
        ok)
        ok = fail_errno(error, "cannot write %s", path);
    if (!ok && !is_special)
        unlink(partial);
    free(partial);
    return ok;
}

static bool run(const Args *args, Error *error)
{
    const char *format = args_value(args, "to"), *path = args_value(args, "output");
    RunList runs = {0};

    if (format == NULL || strcmp(format, "bp") != 0)
        return fail_usage(error, "export needs --to bp");

    Db *db = cli_open_warehouse(args, error);
    if (db == NULL)
        return false;

    bool ok = db_begin(db, DB_READ, error) && runs_select(db, &args->operands, &runs, error) &&
              (path == NULL || strcmp(path, "-") == 0 ? export_bp(db, &runs, stdout, error)
                                                      : export_to_file(db, &runs, path, error));
    ok = db_end(db, ok, error);
    runs_free(&runs);
    db_close(db);
    return ok;
}

const Command export_command = {
    .name = "export",
    .summary = "write stored runs in another format",
    .operands = "RUN...",
    .fewest_operands = 1,
    .most_operands = ANY_NUMBER,
    .description = "Writes runs for another tool or another warehouse. " HELP_ON_RUN "\n\n"
                   "bp: NetLogger lines, with tags and sub-workflows. Loading them gives the same "
                   "reports.",
    .options =
        (const Option[]){{"to", 0, "FORMAT", "bp"},
                         {"output", 'o', "PATH", "where to write (default: standard output)"},
                         OPTION_DB,
                         {0}},
    .examples = "  runsilo export diamond --to bp -o diamond.bp\n",
    .run = run,
};
