#include "base/message.h"
#include "cli/digest.h"
#include "cli/shared.h"
#include "report/results.h"

#define MOST_CHANGES 20

static const char *const tables[][2] = {{"changes", "compare"},
                                        {"summary", "compare_summary"},
                                        {"makespan", "compare_makespan"},
                                        {"measures", "compare_measures"},
                                        {"setup", "compare_setup"}};

typedef struct {
    Digest digest;
    Writer writer;
    Query *table;      /* the one report to print, or null for the whole screen */
    char *fail_over;   /* as an assignment, or null */
    const char *label; /* of side B, if there are several */
    Words assignments;
    size_t regressions;
} Comparison;

static void print_digest(Digest *digest, const PGresult *summary, const PGresult *changes,
                         const PGresult *parts)
{
    const char *verdict = digest_cell(summary, 0, "verdict");
    int count = PQntuples(changes);

    digest_add(digest, "A: ", summary, 0, "runs_a");
    digest_add(digest, "\nB: ", summary, 0, "runs_b");
    digest_add(digest, "\nThe makespan went from ", summary, 0, "a_s");
    digest_add(digest, " to ", summary, 0, "b_s");
    digest_add(digest, ": ", summary, 0, "change_pct");
    if (verdict != NULL && strcmp(verdict, "noise") == 0)
        buffer_add(&digest->text, ", which is within the noise of these runs");
    buffer_add(&digest->text, count ? ".\n\nWhat changed" : ".\n\nNothing changed beyond noise.");
    digest_print(digest, 0, 0);
    for (int row = 0; row < count && row < MOST_CHANGES; row++) {
        size_t indent = digest_print_margin(digest, changes, row, "change_s");

        digest_add(digest, "", changes, row, "message");
        digest_print(digest, indent, indent);
    }
    if (count > MOST_CHANGES)
        printf("--show changes lists %d more.\n", count - MOST_CHANGES);
    digest_add(digest, "\nThe change of ", summary, 0, "change_s");
    buffer_add(&digest->text, ", in parts that add up");
    digest_print(digest, 0, 0);
    digest_print_bars(digest, parts, "phase", "category", "change_s");
}

static bool show(Comparison *comparison, const PGresult *summary, Error *error)
{
    Digest *digest = &comparison->digest;
    const Words *given = &comparison->assignments;
    PGresult *changes, *parts = NULL;
    bool ok;

    if (comparison->table != NULL) {
        changes = report_fetch(digest->db, comparison->table, 0, given, error);
        if ((ok = changes != NULL))
            results_add(&(SqlRequest){.query = comparison->table, .run_label = comparison->label},
                        changes, &comparison->writer);
    } else {
        ok = (changes = digest_fetch(digest, "compare", 0, given, error)) != NULL &&
             (parts = digest_fetch(digest, "compare_makespan", 0, given, error)) != NULL;
        if (ok)
            print_digest(digest, summary, changes, parts);
    }
    PQclear(changes);
    PQclear(parts);
    return ok;
}

static void judge(Comparison *comparison, const PGresult *summary)
{
    Digest *digest = &comparison->digest;
    const char *is_regression = digest_cell(summary, 0, "is_regression");
    const char *unsound = digest_cell(summary, 0, "failed_or_unfinished");

    if (is_regression == NULL || *is_regression != 't')
        return;
    comparison->regressions++;
    if (unsound != NULL && strcmp(unsound, "0") != 0) {
        buffer_add(&digest->text, "a run of B failed or did not finish");
    } else {
        digest_add(digest, "", summary, 0, "runs_b");
        digest_add(digest, " against ", summary, 0, "runs_a");
        digest_add(digest, ": ", summary, 0, "change_pct");
    }
    fflush(stdout);
    say("regression: %s", buffer_text(&digest->text));
    digest->text.length = 0;
}

static bool compare_with(Comparison *comparison, const char *selector, Error *error)
{
    Words *given = &comparison->assignments;
    char *side = xasprintf("b=%s", selector);
    size_t shared = given->count;

    array_push(given, side);
    if (comparison->fail_over != NULL)
        array_push(given, comparison->fail_over);

    PGresult *summary = digest_fetch(&comparison->digest, "compare_summary", 0, given, error);
    if (comparison->table == NULL || strcmp(comparison->table->name, "compare_summary") != 0)
        given->count = shared + 1;

    bool ok = summary != NULL && show(comparison, summary, error);
    if (ok && comparison->fail_over != NULL)
        judge(comparison, summary);
    given->count = shared;
    PQclear(summary);
    free(side);
    return ok;
}

static bool read_options(const Args *args, Comparison *comparison, Error *error)
{
    const char *limit = args_value(args, "fail-over"), *shown = args_value(args, "show");
    Span digits = span_of(limit);
    double percent;

    span_drop(&digits, "%");
    if (limit != NULL && (!span_to_double(digits, &percent) || percent < 0))
        return fail_usage(error, "--fail-over takes a percentage such as 10%%, not \"%s\"", limit);
    if (limit != NULL)
        comparison->fail_over = xasprintf("fail_over=%.*s", SPAN_ARGS(digits));
    if (shown == NULL && comparison->writer.format == FORMAT_TABLE)
        return true;
    for (size_t i = 0; i < LENGTH(tables); i++) {
        if (shown == NULL || strcmp(shown, tables[i][0]) == 0) {
            comparison->table = catalog_find(&comparison->digest.catalog, tables[i][1], error);
            return comparison->table != NULL;
        }
    }
    return fail_usage(error, "--show is changes, summary, makespan, measures or setup, not \"%s\"",
                      shown);
}

static bool compare_all(const Args *args, Comparison *comparison, Error *error)
{
    static const char *const narrowings[] = {"since", "last"};
    const Words *operands = &args->operands;
    Strings owned = {0};
    bool ok = db_begin(comparison->digest.db, DB_READ, error);

    array_push(&owned, xasprintf("a=%s", operands->items[0]));
    for (size_t i = 0; i < LENGTH(narrowings); i++) {
        if (args_flag(args, narrowings[i]))
            array_push(&owned, xasprintf("%s=%s", narrowings[i], args_value(args, narrowings[i])));
    }
    array_each(assignment, &owned)
        array_push(&comparison->assignments, *assignment);
    for (size_t i = 1; ok && i < operands->count; i++) {
        if (i > 1 && comparison->table == NULL)
            putchar('\n');
        comparison->label = operands->count > 2 ? operands->items[i] : NULL;
        ok = compare_with(comparison, operands->items[i], error);
    }
    ok = db_end(comparison->digest.db, ok, error);
    (ok ? writer_finish : writer_abandon)(&comparison->writer);
    strings_free(&owned);
    return ok;
}

static bool run(const Args *args, Error *error)
{
    Comparison comparison = {0};
    bool ok = cli_make_writer(args, &comparison.writer, error) &&
              cli_open_catalog(args, &comparison.digest.catalog, error) &&
              read_options(args, &comparison, error) &&
              (comparison.digest.db = cli_open_warehouse(args, error)) != NULL &&
              compare_all(args, &comparison, error);

    if (ok && comparison.regressions > 0) {
        *error = (Error){.is_regression = true};
        ok = false;
    }
    digest_free(&comparison.digest);
    query_free(comparison.table);
    free(comparison.fail_over);
    free(comparison.assignments.items);
    return ok;
}

const Command compare_command = {
    .name = "compare",
    .summary = "say what changed between runs",
    .operands = "A B...",
    .fewest_operands = 2,
    .most_operands = ANY_NUMBER,
    .description = "Compares each B with the baseline A. Either may be a group of runs, which "
                   "--since and --last narrow, and whose spread tells noise from change. A group A "
                   "leaves out the runs of B, so it may be the runs before B.\n\n" HELP_ON_RUN,
    .options =
        (const Option[]){
            {"since", 0, "WHEN", "of a group, only runs since a date, or as in '7 days'"},
            {"last", 0, "N", "of a group, only the N latest runs"},
            {"fail-over", 0, "PERCENT",
             "exit with 3 if B is slower by more, or failed, or did not finish"},
            {"show", 0, "TABLE",
             "print one table: changes (default for csv and json), summary, makespan, measures or "
             "setup"},
            OPTION_QUERIES,
            OPTIONS_OF_OUTPUT,
            OPTION_DB,
            {0},
        },
    .examples = "  runsilo compare before after\n"
                "  runsilo compare 'nightly-*' nightly-0412 --last 7 --fail-over 10%\n"
                "  runsilo compare tag:workers=4 tag:workers=8 --show makespan --format csv\n",
    .run = run,
};
