/* NetLogger's query tool: SQL from a file, over the classic tables of one named set of runs. */
#include <strings.h>
#include <time.h>

#include "base/clock.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/shared.h"
#include "compat/netlogger/classic.h"
#include "compat/netlogger/mysql_advice.h"
#include "compat/netlogger/query_file.h"
#include "compat/netlogger/spoken_date.h"
#include "db/wait.h"
#include "report/results.h"

static const char *value_or(const Args *args, const char *name, const char *otherwise)
{
    return args_flag(args, name) ? args_value(args, name) : otherwise;
}

static void list_queries(const QueryFile *file)
{
    Buffer text = {0}, seen = {0};

    array_each(section, &file->queries) {
        text.length = seen.length = 0;
        query_file_add_value(file, section, "desc", &text);
        printf("[%zu] %.*s: %s\n", (size_t)(section - file->queries.items) + 1,
               SPAN_ARGS(section->name), buffer_text(&text));
        text.length = 0;
        query_file_add_value(file, section, "query", &text);
        for (Span rest = buffer_span(&text), before, name;
             take_placeholder(&rest, &before, &name);) {
            char *shown = xasprintf(" <%.*s>", SPAN_ARGS(name));

            if (strcasestr(buffer_text(&seen), shown) == NULL)
                buffer_add(&seen, shown);
            free(shown);
        }
        if (seen.length > 0)
            printf("    parameters:%s\n", buffer_text(&seen));
    }
    buffer_free(&text);
    buffer_free(&seen);
}

static bool add_time_range(const Args *args, Buffer *sql, Error *error)
{
    const char *bounds[] = {value_or(args, "start", "1 week ago"), value_or(args, "end", "today")};
    int64_t ns[2];

    for (size_t i = 0; i < 2; i++) {
        if (!spoken_date_read(bounds[i], time(NULL) * SECOND, i == 1, &ns[i])) {
            (void)fail_usage(error, "cannot read the date \"%s\"", bounds[i]);
            error_hint(error, "write 2024-05-06, '2024-05-06 12:00', '3 days ago', today or now");
            return false;
        }
    }
    buffer_printf(sql, "(time >= %.6f and time <= %.6f)", (double)ns[0] / SECOND,
                  (double)ns[1] / SECOND);
    return true;
}

static bool add_parameter(const Args *args, Span name, Buffer *sql, Error *error)
{
    Words pairs = args_values(args, "set");
    const char *found = NULL;
    bool ok = true;

    array_each(pair, &pairs) {
        Span own, value;

        if ((ok = ok && classic_split("-P", *pair, &own, &value, error)) &&
            own.length == name.length && strncasecmp(own.data, name.data, name.length) == 0)
            found = value.data;
    }
    free(pairs.items);
    if (ok && found != NULL)
        text_add_clean(sql, span_of(found));
    else if (ok && span_equals_nocase(name, "timerange"))
        ok = add_time_range(args, sql, error);
    else if (ok)
        ok = fail_usage(error, "the query needs -P %.*s=VALUE", SPAN_ARGS(name));
    return ok;
}

static bool compose(const Args *args, const QueryFile *file, const Section *section, Buffer *sql,
                    Error *error)
{
    Buffer text = {0};
    bool ok = true;

    query_file_add_value(file, section, "query", &text);

    Span rest = buffer_span(&text);
    for (Span before, name; ok && take_placeholder(&rest, &before, &name);) {
        buffer_add_span(sql, before);
        ok = add_parameter(args, name, sql, error);
    }
    buffer_add_span(sql, rest);
    buffer_free(&text);
    return ok;
}

static bool check_name(Db *db, const char *name, Error *error)
{
    PGresult *known = db_query(db,
                               "SELECT DISTINCT tags ->> '" CLASSIC_TAG "' FROM run"
                               " WHERE owner = session_user AND tags ? '" CLASSIC_TAG "'",
                               NULL, error);
    Strings names = {0};
    bool is_known = false;

    for (int row = 0; row < PQntuples(known); row++) {
        array_push(&names, xstrdup(db_text(known, row, 0)));
        is_known |= strcmp(*array_last(&names), name) == 0;
    }
    if (known != NULL && !is_known) {
        error_set(error, "no run of yours has the tag " CLASSIC_TAG "=%s", name);
        if (!suggest_nearest(error, name, &names))
            error_hint(error, "load some with: nl_loader -p db=%s -i FILE", name);
    }
    strings_free(&names);
    PQclear(known);
    return is_known;
}

/*
 * Copies the runs' rows to temporary tables, which unlike the views can be indexed and analysed,
 * as classic queries expect. With only those on the search path, what a query creates is temporary
 * too, and no name of its own can mean a table of the warehouse.
 */
static bool prepare_tables(Db *db, const char *name, const char *sql, Error *error)
{
    static const char *const tables[][2] = {{"event", "id"}, {"ident", "e_id"}, {"attr", "e_id"}};
    bool ok = db_guard_planner(db, error);

    for (size_t i = 0; ok && i < LENGTH(tables); i++) {
        if (strcasestr(sql, tables[i][0]) != NULL)
            ok = db_run(db, "SELECT netlogger.copy_view(:view, :key, :name)",
                        PARAMS({"view", SQL_TEXT, tables[i][0]}, {"key", SQL_TEXT, tables[i][1]},
                               {"name", SQL_TEXT, name}),
                        error);
    }
    /* The query's own tables have no statistics, so nested loops stay off. */
    return ok &&
           db_run(db, "SET LOCAL enable_seqscan = on; SET search_path = pg_temp", NULL, error);
}

static void print_rows(const PGresult *result)
{
    Buffer line = {0};

    for (int row = 0; row < PQntuples(result); row++) {
        line.length = 0;
        for (int column = 0; column < PQnfields(result); column++) {
            const char *value = db_text(result, row, column);

            buffer_add(&line, column ? "\t" : "");
            text_add_printable(&line, span_of(value ? value : "None"));
        }
        printf("%03d: %s\n", row + 1, buffer_text(&line));
    }
    buffer_free(&line);
}

static bool run_classically(Db *db, const char *sql, int *line, Error *error)
{
    int64_t start_ns = clock_monotonic();
    bool ok = PQsendQuery(db, sql);

    if (!ok)
        db_describe_failure(db, NULL, sql, error);
    for (PGresult *result; (result = db_next_result(db)) != NULL; PQclear(result)) {
        ExecStatusType status = PQresultStatus(result);

        if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT) {
            PQclear(result);
            return fail(error, "nl_dbquery runs no COPY; `runsilo psql` does");
        }
        if (status == PGRES_FATAL_ERROR && ok) {
            *line = db_describe_failure(db, result, sql, error);
            ok = false;
        }
        print_rows(result);
    }
    if (ok)
        printf("Query execution time: %.6f seconds\n",
               (double)(clock_monotonic() - start_ns) / SECOND);
    return ok;
}

/* The transaction is never committed. */
static bool run_query(const Args *args, const char *sql, const char *path, int first_line,
                      Error *error)
{
    const char *name = value_or(args, "database", CLASSIC_DEFAULT_NAME);
    Db *db = NULL;
    Writer writer;
    int line = 0;

    bool ok = cli_make_writer(args, &writer, error) && (db = classic_open(args, error)) != NULL &&
              db_run(db, "BEGIN ISOLATION LEVEL REPEATABLE READ", NULL, error) &&
              check_name(db, name, error) && prepare_tables(db, name, sql, error);
    if (ok && !args_flag(args, "format"))
        printf("%s\n", sql);
    if (ok && !(ok = args_flag(args, "format")
                         ? results_write(db, &(SqlRequest){.sql = sql}, &writer, error)
                         : run_classically(db, sql, &line, error))) {
        error_context(error, "%s:%d", path, first_line + (line ? line - 1 : 0));
        mysql_advise(sql, error);
    }
    db_close(db);
    return ok;
}

static bool run(const Args *args, Error *error)
{
    const char *wanted = args_value(args, "query");
    const Section *section = NULL;
    QueryFile file = {0};
    Buffer sql = {0};
    bool ok = query_file_read(&file, value_or(args, "config", "nl_dbquery.conf"), error);

    if (ok && args_flag(args, "list"))
        list_queries(&file);
    else if (ok && wanted == NULL)
        ok = fail_usage(error, "nl_dbquery needs -q NUMBER or -q NAME; -l lists the queries");
    else if (ok)
        ok = (section = query_file_find(&file, wanted, error)) != NULL &&
             compose(args, &file, section, &sql, error);
    if (ok && section != NULL && args_flag(args, "dry-run"))
        printf("%s\n", buffer_text(&sql));
    else if (ok && section != NULL)
        ok = run_query(args, buffer_text(&sql), file.path, section_item(section, "query")->line,
                       error);
    buffer_free(&sql);
    query_file_free(&file);
    return ok;
}

const Command nl_dbquery_command = {
    .name = "nl_dbquery",
    .summary = "NetLogger's query tool: run SQL from a file over event, ident and attr",
    .operands = "",
    .replaces_tool = true,
    .description = "Runs a query of a file over the tables event, ident and attr, which hold only "
                   "your runs with the tag db=NAME. Tables that it creates are temporary. Prints "
                   "the query, its rows and the time that it took, or with --format only the rows.",
    .options =
        (const Option[]){
            OPTION_URL,
            {"database", 'd', "NAME", "the tag (default: " CLASSIC_DEFAULT_NAME ")"},
            {"config", 'c', "FILE", "the queries (default: nl_dbquery.conf)"},
            {"query", 'q', "N|NAME", "the query to run, by its number or its section's name"},
            {"list", 'l', NULL, "list the queries and their parameters"},
            {"dry-run", 'n', NULL, "print the query and do not run it"},
            {"set", 'P', "NAME=VALUE", "put VALUE in place of <NAME>, as plain text"},
            {"start", 's', "DATE", "the start of <timerange> (default: 1 week ago)"},
            {"end", 'e', "DATE", "its end (default: today, all of it)"},
            {"param", 'p', "PARAM", "accepted, and changes nothing"},
            OPTION_VERBOSE,
            OPTIONS_OF_OUTPUT,
            {0},
        },
    .examples = "  nl_dbquery -c dagman_queries.conf -l\n"
                "  nl_dbquery -d quake -c dagman_queries.conf -q1\n",
    .run = run,
};
