#include "base/text.h"
#include "cli/digest.h"
#include "cli/shared.h"

enum {
    SUMMARY,
    BREAKDOWN,
    BOUNDS,
    FINDINGS,
    PART_COUNT
};

static void print_bounds(Digest *digest, const PGresult *bounds)
{
    if (PQntuples(bounds) == 0)
        return;
    digest_add(digest, "\nAt best: ", bounds, 0, "longest_chain_s");
    digest_add(digest, " for the longest chain, and ", bounds, 0, "work_over_cores_s");
    digest_add(digest, " for the work over its cores (", bounds, 0, "cores");
    buffer_add_char(&digest->text, ')');
    digest_add(digest, ". Twice the cores would take about ", bounds, 0, "twice_the_cores_s");
    buffer_add_char(&digest->text, '.');
    digest_print(digest, 0, 0);
}

static void print_findings(Digest *digest, const PGresult *findings, const RunRef *run)
{
    puts(PQntuples(findings) > 0 ? "\nFindings, the costliest first" : "\nNothing stands out.");
    for (int row = 0; row < PQntuples(findings); row++) {
        size_t indent = digest_print_margin(digest, findings, row, "cost_s");

        digest_add(digest, "", findings, row, "message");
        digest_add(digest, "\nNext: ", findings, row, "next_step");
        digest_add(digest, "\nSee: runsilo report ", findings, row, "report");
        if (digest_cell(findings, row, "report") != NULL)
            buffer_printf(&digest->text, " --run id:%d", run->run_id);
        digest_print(digest, indent, indent);
    }
}

static bool print_run(Digest *digest, const RunRef *run, Error *error)
{
    static const char *const names[] = {"summary", "makespan_breakdown", "makespan_bounds",
                                        "explain"};
    PGresult *parts[PART_COUNT] = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < PART_COUNT; i++)
        ok = (parts[i] = digest_fetch(digest, names[i], run->run_id, &(Words){0}, error)) != NULL;
    if (ok) {
        text_add_printable(&digest->text, span_of(run->label));
        digest_add(digest, " took ", parts[SUMMARY], 0, "makespan_s");
        buffer_add(&digest->text, ".\n\nWhere the time went");
        digest_print(digest, 0, 0);
        digest_print_bars(digest, parts[BREAKDOWN], "part", NULL, "duration_s");
        print_bounds(digest, parts[BOUNDS]);
        print_findings(digest, parts[FINDINGS], run);
    }
    for (size_t i = 0; i < PART_COUNT; i++)
        PQclear(parts[i]);
    return ok;
}

static bool print_runs(Digest *digest, const Words *selectors, Error *error)
{
    RunList runs = {0};
    bool ok = db_begin(digest->db, DB_READ, error) &&
              report_choose_runs(digest->db, selectors, &runs, error) &&
              db_guard_planner(digest->db, error);

    array_each(run, &runs) {
        if (ok && run != runs.items)
            putchar('\n');
        ok = ok && print_run(digest, run, error);
    }
    runs_free(&runs);
    return db_end(digest->db, ok, error);
}

static bool write_rows(Digest *digest, const Words *selectors, Writer *writer, Error *error)
{
    Query *query = catalog_find(&digest->catalog, "explain", error);
    Arguments arguments = {0};
    bool ok = query != NULL && report_bind(query, &(Words){0}, &arguments, error) &&
              report_write(digest->db, query, selectors, &arguments, writer, error);

    free(arguments.items);
    query_free(query);
    return ok;
}

static bool run(const Args *args, Error *error)
{
    Digest digest = {0};
    Writer writer;
    bool ok =
        cli_make_writer(args, &writer, error) && cli_open_catalog(args, &digest.catalog, error) &&
        (digest.db = cli_open_warehouse(args, error)) != NULL &&
        (writer.format == FORMAT_TABLE ? print_runs(&digest, &args->operands, error)
                                       : write_rows(&digest, &args->operands, &writer, error));

    digest_free(&digest);
    return ok;
}

const Command explain_command = {
    .name = "explain",
    .summary = "say why a run took as long as it did",
    .operands = "[RUN]...",
    .most_operands = ANY_NUMBER,
    .description = "Shows where the makespan went, and then findings, ranked by the seconds that "
                   "they cost. As CSV or JSON it gives the findings alone. Files of your own in a "
                   "folder named findings, under --queries, add to them.\n\n" HELP_ON_RUN
                   " With one run stored, RUN may be left out.",
    .options = (const Option[]){OPTION_QUERIES, OPTIONS_OF_OUTPUT, OPTION_DB, {0}},
    .examples = "  runsilo explain mapreduce\n"
                "  runsilo explain 'nightly-*' --format csv\n",
    .run = run,
};
