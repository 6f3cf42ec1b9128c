#include "cli/shared.h"
#include "export/bp.h"
#include "export/csv.h"
#include "export/html.h"
#include "export/output.h"
#include "export/trace.h"
#include "export/wfformat.h"

typedef bool FileExporter(Db *db, const RunList *runs, FILE *out, Error *error);

/* Of the formats that are one file, read from one snapshot. Null for any other. */
static FileExporter *exporter_named(Span format)
{
    static const struct {
        const char *format;
        FileExporter *exporter;
    } exporters[] = {{"bp", export_bp},
                     {"chrome", export_chrome},
                     {"snailtrail", export_snailtrail},
                     {"wfformat", export_wfformat}};

    for (size_t i = 0; i < LENGTH(exporters); i++) {
        if (span_equals(format, exporters[i].format))
            return exporters[i].exporter;
    }
    return NULL;
}

static bool export_page(const Args *args, Db *db, const Words *folders, Error *error)
{
    OutputFile output = {.db = db};
    RunList runs = {0};
    bool ok = runs_select(db, &args->operands, &runs, error) &&
              output_open(&output, args_value(args, "output"), error) &&
              export_html(db, &runs, folders, output.file, error);

    runs_free(&runs);
    return output_close(&output, ok, error);
}

static bool export_data(const Args *args, Db *db, Span format, const Words *folders, Error *error)
{
    const char *path = args_value(args, "output");
    OutputFile output = {.db = db};
    RunList runs = {0};
    bool ok = db_begin(db, DB_READ, error) && runs_select(db, &args->operands, &runs, error);

    if (ok && span_equals(format, "csv")) {
        ok = export_csv(db, &runs, folders, path, args_flag(args, "raw"), error);
    } else if (ok) {
        ok = output_open(&output, path, error) &&
             exporter_named(format)(db, &runs, output.file, error);
        ok = output_close(&output, ok, error);
    }
    runs_free(&runs);
    return db_end(db, ok, error);
}

static bool run(const Args *args, Error *error)
{
    Span format = span_of(args_flag(args, "to") ? args_value(args, "to") : "");
    bool is_html = span_equals(format, "html"), is_csv = span_equals(format, "csv");

    if (!is_html && !is_csv && exporter_named(format) == NULL)
        return fail_usage(error, "export needs --to html, csv, chrome, snailtrail, wfformat or bp");
    if (is_csv && !args_flag(args, "output"))
        return fail_usage(error, "--to csv writes several files, so it needs -o FOLDER");

    Db *db = cli_open_warehouse(args, error);
    if (db == NULL)
        return false;

    Words folders = args_values(args, "queries");
    bool ok = is_html ? export_page(args, db, &folders, error)
                      : export_data(args, db, format, &folders, error);
    free(folders.items);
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
