#include "report/report.h"

#include "base/message.h"
#include "cli/plotting.h"
#include "cli/shared.h"
#include "report/catalog.h"
#include "report/library.h"

static Query *find_query(const Args *args, Error *error)
{
    Catalog catalog;
    Query *query = cli_open_catalog(args, &catalog, error)
                       ? catalog_find(&catalog, args->operands.items[0], error)
                       : NULL;

    catalog_free(&catalog);
    return query;
}

/* A file with a mistake in it does not hide the others. */
static bool list_reports(const Args *args, Writer *writer, Error *error)
{
    Catalog catalog;
    bool is_open = cli_open_catalog(args, &catalog, error), ok = is_open;

    writer_add_column(writer, (Column){.name = "name"});
    writer_add_column(writer, (Column){.name = "topic"});
    writer_add_column(writer, (Column){.name = "title"});
    for (size_t i = 0; is_open && i < catalog.count; i++) {
        const CatalogEntry *entry = &catalog.items[i];
        Error mistake;
        Query *query = catalog_read(entry, &mistake);

        for (size_t j = 0; query != NULL && j < query->mistakes.count; j++)
            say("warning: %s", query->mistakes.items[j]);
        if (query != NULL)
            writer_add_row(writer, (const char *[]){entry->name, entry->topic, query->title});
        else
            say_error(&mistake);
        ok = ok && query != NULL;
        query_free(query);
    }
    (is_open ? writer_finish : writer_abandon)(writer);
    catalog_free(&catalog);
    return ok;
}

static void print_param(const QueryParam *param)
{
    Buffer term = {0}, meaning = {0};

    buffer_printf(&term, "-p %s=", param->name);
    array_each(choice, &param->choices)
        buffer_printf(&term, "%s%s", choice == param->choices.items ? "" : "|", *choice);
    if (param->choices.count == 0)
        buffer_printf(&term, "<%s>", param->type);
    buffer_add(&meaning, param->description);
    if (param->is_required)
        buffer_add(&meaning, " Required.");
    else if (param->default_value != NULL)
        buffer_printf(&meaning, " Default: %s.", param->default_value);
    print_term(buffer_text(&term), buffer_text(&meaning));
    buffer_free(&term);
    buffer_free(&meaning);
}

static bool help_on(const Args *args, Error *error)
{
    Query *query = find_query(args, error);

    if (query == NULL)
        return false;
    printf("%s: %s\n\n", query->name, query->title);
    print_wrapped(query->description, 0, 0);
    puts("\nOptions:");
    if (query->is_per_run)
        print_term("--run RUN", "The run to report on. May be repeated.");
    else if (query_param(query, span_of("runs")) != NULL)
        print_term("--run RUN", "Like -p runs=RUN. May be repeated.");
    array_each(param, &query->params) {
        if (strcmp(param->name, "run_id") != 0)
            print_param(param);
    }
    print_term("--show-sql", "Print the query, and the views and functions behind it.");
    if (query->columns.count > 0)
        puts("\nColumns:");
    array_each(column, &query->columns)
        print_term(column->name, column->description);
    printf("\nExample:\n  runsilo report %s%s --format csv\n", query->name,
           query->is_per_run ? " --run RUN" : "");
    query_free(query);
    return true;
}

static const char *param_value(const Args *args, const Query *query, const char *name)
{
    const QueryParam *param = query_param(query, span_of(name));
    Words assignments = args_values(args, "param");
    const char *value = report_assigned_value(&assignments, name);

    free(assignments.items);
    return value || param == NULL ? value : param->default_value;
}

static bool run_query(const Args *args, const Query *query, Writer *writer, Error *error)
{
    Words assignments = args_values(args, "param"), selectors = args_values(args, "run");
    Arguments arguments = {0};
    Plotting plotting;
    Db *db = NULL;
    bool ok = plotting_start(&plotting, args, &query->chart, writer, error);

    /* A parameter named x says what the x axis holds. */
    if (plotting.options.x_label == NULL && plotting.x.count == 0)
        plotting.options.x_label = param_value(args, query, "x");
    writer->with_tags = args_flag(args, "with-tags");
    ok = ok && report_bind(query, &assignments, &arguments, error) &&
         (db = cli_open_warehouse(args, error)) != NULL &&
         report_write(db, query, &selectors, &arguments, writer, error) &&
         plotting_draw(&plotting, writer, error);
    plotting_free(&plotting);
    db_close(db);
    free(arguments.items);
    free(assignments.items);
    free(selectors.items);
    return ok;
}

static void print_sql(const Query *query)
{
    Buffer library = {0};

    library_add_as_comments(&library, query->sql);
    printf("%s%s", query->sql, buffer_text(&library));
    buffer_free(&library);
}

static bool run(const Args *args, Error *error)
{
    Writer writer;

    if (!cli_make_writer(args, &writer, error))
        return false;
    if (args->operands.count == 0)
        return list_reports(args, &writer, error);

    Query *query = find_query(args, error);
    bool ok = query != NULL;
    if (ok && args_flag(args, "show-sql"))
        print_sql(query);
    else if (ok)
        ok = run_query(args, query, &writer, error);
    query_free(query);
    return ok;
}

const Command report_command = {
    .name = "report",
    .summary = "run a named query, or list them",
    .operands = "[NAME]",
    .most_operands = 1,
    .description = "Runs the report NAME, or with no NAME lists the reports. `runsilo report NAME "
                   "--help` describes one.\n\n" HELP_ON_RUN " When several runs match, the report "
                   "is run for each and gets a first column, run. With one run stored, --run may "
                   "be left out.",
    .options =
        (const Option[]){
            {"run", 'r', "RUN", "the run to report on; may be repeated"},
            {"param", 'p', "KEY=VALUE", "set a parameter of the report; may be repeated"},
            {"show-sql", 0, NULL, "print its SQL, and the views and functions behind it"},
            {"with-tags", 0, NULL, "add a column tag_KEY for each tag of the runs"},
            OPTIONS_OF_PLOTTING,
            OPTION_QUERIES,
            OPTIONS_OF_OUTPUT,
            OPTION_DB,
            {0},
        },
    .examples = "  runsilo report\n"
                "  runsilo report summary --run '*'\n"
                "  runsilo report task_concurrency --run mapreduce --format csv\n"
                "  runsilo report task_execution_time --run tag:workers=8 --with-tags\n"
                "  runsilo report scaling --run 'sweep*' --plot scaling.pdf --size 8.5x6cm\n",
    .run = run,
    .help_on = help_on,
};
