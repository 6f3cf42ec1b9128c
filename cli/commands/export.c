#include "cli/shared.h"
#include "db/warehouse.h"
#include "export/bp.h"
#include "export/csv.h"
#include "export/html.h"
#include "export/output.h"
#include "export/trace.h"
#include "export/wfformat.h"

static bool export_html(const Args *args, const RunList *runs, Words folders, FILE *out,
                        Error *error)
{
    App app = {.query_folders = folders, .pool.target = warehouse_target(args_value(args, "db"))};
    bool ok = app_start(&app, error) && snapshot_write(&app, runs, out, error);

    app_stop(&app);
    return ok;
}

static bool export_runs(const Args *args, Db *db, const RunList *runs, Span format, Error *error)
{
    const char *path = args_value(args, "output");
    Words folders = args_values(args, "queries");
    OutputFile output = {.db = db};
    bool ok;

    if (span_equals(format, "csv")) {
        ok = export_csv(db, runs, &folders, path, args_flag(args, "raw"), error);
    } else {
        ok = output_open(&output, path, error) &&
             (span_equals(format, "bp")         ? export_bp(db, runs, output.file, error)
              : span_equals(format, "wfformat") ? export_wfformat(db, runs, output.file, error)
              : span_equals(format, "chrome")   ? export_chrome(db, runs, output.file, error)
              : span_equals(format, "snailtrail")
                  ? export_snailtrail(db, runs, output.file, error)
                  : export_html(args, runs, folders, output.file, error));
        ok = output_close(&output, ok, error);
    }
    free(folders.items);
    return ok;
}

static bool run(const Args *args, Error *error)
{
    Span format = span_of(args_flag(args, "to") ? args_value(args, "to") : "");
    RunList runs = {0};

    if (!span_equals(format, "html") && !span_equals(format, "csv") && !span_equals(format, "bp") &&
        !span_equals(format, "chrome") && !span_equals(format, "snailtrail") &&
        !span_equals(format, "wfformat"))
        return fail_usage(error, "export needs --to html, csv, chrome, snailtrail, wfformat or bp");
    if (span_equals(format, "csv") && !args_flag(args, "output"))
        return fail_usage(error, "--to csv writes several files, so it needs -o FOLDER");

    Db *db = cli_open_warehouse(args, error);
    if (db == NULL)
        return false;

    bool ok = db_begin(db, DB_READ, error) && runs_select(db, &args->operands, &runs, error) &&
              export_runs(args, db, &runs, format, error);
    ok = db_end(db, ok, error);
    runs_free(&runs);
    db_close(db);
    return ok;
}

const Command export_command = {
    .name = "export",
    .summary = "write stored runs as a page, as CSV or for another tool",
    .operands = "RUN...",
    .fewest_operands = 1,
    .most_operands = ANY_NUMBER,
    .description =
        "Writes runs for another person, tool or warehouse. " HELP_ON_RUN "\n\n"
        "html: the dashboard as one file, which opens with no server.\n"
        "csv: a folder with a file for each report.\n"
        "chrome: a trace for Perfetto, with a track for each lane and flows between them.\n"
        "snailtrail: SnailTrail's MessagePack trace.\n"
        "wfformat: WfCommons' JSON, with the last try of each task.\n"
        "bp: NetLogger lines, with tags and sub-workflows. Loading them gives the same "
        "reports.",
    .options =
        (const Option[]){
            {"to", 0, "FORMAT", "html, csv, chrome, snailtrail, wfformat or bp"},
            {"output", 'o', "PATH", "where to write (default: standard output)"},
            {"raw", 0, NULL, "in CSV, do not escape text that a spreadsheet would run"},
            OPTION_QUERIES,
            OPTION_DB,
            {0}},
    .examples = "  runsilo export diamond --to html -o diamond.html\n"
                "  runsilo export 'sweep/*' --to csv -o tables\n",
    .run = run,
};
