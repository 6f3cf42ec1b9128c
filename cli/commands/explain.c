#include "cli/digest.h"
#include "cli/shared.h"

static bool has_cause(const PGresult *rows, int row, const char *cause)
{
    return strcmp(digest_cell(rows, row, "cause"), cause) == 0;
}

static bool is_finding(const PGresult *rows, int row)
{
    return !has_cause(rows, row, "note") && !has_cause(rows, row, "hint");
}

static void print_row(Digest *digest, const PGresult *rows, int row, const RunRef *run)
{
    size_t indent = is_finding(rows, row) ? digest_print_margin(digest, rows, row, "cost_s") : 0;

    digest_add(digest, has_cause(rows, row, "hint") ? "Hint: " : "", rows, row, "message");
    if (!is_finding(rows, row)) {
        digest_add(digest, " ", rows, row, "next_step");
    } else {
        digest_add(digest, "\nNext: ", rows, row, "next_step");
        digest_add(digest, "\nSee: runsilo report ", rows, row, "report");
        if (digest_cell(rows, row, "report") != NULL)
            buffer_printf(&digest->text, " --run id:%d", run->run_id);
        digest_add(digest, " -p ", rows, row, "params");
    }
    digest_print(digest, indent, indent);
}

/* The first row is the verdict. The findings follow it, and then the other notes and the hints. */
static void print_screen(Digest *digest, const PGresult *breakdown, const PGresult *rows,
                         const RunRef *run)
{
    int count = PQntuples(rows), first = count > 0 && has_cause(rows, 0, "note"), end = first;

    while (end < count && is_finding(rows, end))
        end++;
    if (first > 0)
        print_row(digest, rows, 0, run);
    puts("\nWhere the time went");
    digest_print_bars(digest, breakdown, "part", NULL, "duration_s");
    if (end > first)
        puts("\nFindings, with what fixing each would save");
    for (int row = first; row < end; row++)
        print_row(digest, rows, row, run);
    if (end < count)
        putchar('\n');
    for (int row = end; row < count; row++)
        print_row(digest, rows, row, run);
    if (end == first)
        puts("\nNothing stands out.");
}

static bool print_run(Digest *digest, const RunRef *run, Error *error)
{
    Words with_notes = {0};
    PGresult *breakdown, *rows = NULL;

    array_push(&with_notes, "with_notes=true");
    breakdown = digest_fetch(digest, "makespan_breakdown", run->run_id, &(Words){0}, error);
    if (breakdown != NULL)
        rows = digest_fetch(digest, "explain", run->run_id, &with_notes, error);

    bool ok = rows != NULL;
    if (ok)
        print_screen(digest, breakdown, rows, run);
    PQclear(breakdown);
    PQclear(rows);
    free(with_notes.items);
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
    .description = "Shows where the makespan went, and then findings, ranked by the time that "
                   "fixing them would save. As CSV or JSON it gives the findings alone. Files of "
                   "your own in a "
                   "folder named findings, under --queries, add to them.\n\n" HELP_ON_RUN
                   " With one run stored, RUN may be left out.",
    .options = (const Option[]){OPTION_QUERIES, OPTIONS_OF_OUTPUT, OPTION_DB, {0}},
    .examples = "  runsilo explain mapreduce\n"
                "  runsilo explain 'nightly-*' --format csv\n",
    .run = run,
};
