#include "report/chart_data.h"

#include "base/assets.h"
#include "base/json_writer.h"
#include "report/kept_rows.h"
#include "report/needs.h"
#include "report/results.h"

/* A chart whose SQL is composed and whose arguments are bound, inside a transaction. */
typedef struct {
    Db *db;
    const Query *query;
    const ChartView *view;
    char *(*wrap)(const Query *query, const PGresult *columns, ChartView view, Error *error);
    RunList runs;        /* one empty entry, if the query is about no single run */
    Arguments arguments; /* :run_id, the query's own, and then the view's */
    Strings groups;      /* the values of the arguments of the type runs */
    PGresult *columns;
    char *sql;
    bool serves_all_runs; /* the SQL does */
} Chart;

static bool bind_number(Chart *chart, const char *name, const char *value, Error *error)
{
    double number;

    array_push(&chart->arguments,
               value ? (Param){name, SQL_DOUBLE, value} : CONSTANT(name, "NULL::float8"));
    return value == NULL || span_to_double(span_of(value), &number) ||
           fail_usage(error, "%s must be a number", name + strlen("view_"));
}

static bool bind_integer(Chart *chart, const char *name, const char *value, int least, int most,
                         Error *error)
{
    int64_t integer;

    array_push(&chart->arguments, (Param){name, SQL_INTEGER, value});
    return (span_to_int(span_of(value), &integer) && integer >= least && integer <= most) ||
           fail_usage(error, "%s must be a whole number from %d to %d", name + strlen("view_"),
                      least, most);
}

static const char *given_or(const char *given, const char *otherwise)
{
    return given ? given : otherwise;
}

static bool bind_view(Chart *chart, const ChartView *view, Error *error)
{
    chart->arguments.count--; /* the end of the list moves */

    bool ok =
        bind_number(chart, "view_from", view->from, error) &&
        bind_number(chart, "view_to", view->to, error) &&
        bind_number(chart, "view_low", view->low, error) &&
        bind_number(chart, "view_high", view->high, error) &&
        bind_integer(chart, "view_width", given_or(view->width, "1000"), 10, 4000, error) &&
        bind_integer(chart, "view_offset", given_or(view->offset, "0"), 0, 2000000000, error) &&
        bind_integer(chart, "view_limit", given_or(view->limit, "100"), 0, 10000, error) &&
        bind_integer(chart, "view_group", given_or(view->group, "0"), 0, INT32_MAX, error);
    array_push(&chart->arguments, (Param){"view_open", SQL_JSONB, given_or(view->open, "[]")});
    array_push(&chart->arguments, (Param){"view_marked", SQL_JSONB, given_or(view->marked, "[]")});
    array_push(&chart->arguments,
               (Param){"view_without", SQL_JSONB, given_or(view->without, "[]")});
    array_push(&chart->arguments,
               (Param){"view_path", SQL_BOOLEAN, view->is_path_only ? "t" : "f"});
    array_push(&chart->arguments, (Param){0});
    return ok;
}

static bool choose_runs(Chart *chart, const Words *selectors, Error *error)
{
    if (!report_resolve_groups(chart->db, chart->query, selectors, &chart->arguments,
                               &chart->groups, error))
        return false;
    if (chart->query->is_per_run)
        return report_choose_runs(chart->db, selectors, &chart->runs, error) &&
               db_guard_planner(chart->db, error);
    array_push(&chart->runs, (RunRef){0});
    return true;
}

static bool wrap(Chart *chart, const Query *query, Error *error)
{
    SqlRequest describing = {chart_describing_sql(query), NULL, chart->arguments.items, query};

    PQclear(chart->columns);
    free(chart->sql);
    chart->columns = results_fetch(chart->db, &describing, error);
    chart->sql = chart->columns ? chart->wrap(query, chart->columns, *chart->view, error) : NULL;
    free((char *)describing.sql);
    return chart->sql != NULL;
}

/* One SQL serves all runs, unless a run's rows are at hand. */
static bool compose(Chart *chart, const RunRef *run, Error *error)
{
    Query query = *chart->query;
    char *kept_sql = NULL;
    bool ok =
        kept_rows_sql(chart->db, &query, run->run_id, chart->arguments.items, &kept_sql, error);

    query.sql = kept_sql ? kept_sql : query.sql;
    if (ok && (kept_sql != NULL || !chart->serves_all_runs))
        ok = wrap(chart, &query, error);
    chart->serves_all_runs = kept_sql == NULL;
    free(kept_sql);
    return ok;
}

/* Starts the transaction. Whether or not it succeeds, chart_close() must follow. */
static bool chart_open(Chart *chart, const ReportRequest *request, Error *error)
{
    return db_begin(chart->db, DB_READ, error) && needs_check(chart->db, chart->query, error) &&
           report_bind(chart->query, &request->assignments, &chart->arguments, error) &&
           bind_view(chart, chart->view, error) && choose_runs(chart, &request->selectors, error);
}

static bool chart_close(Chart *chart, bool ok, Error *error)
{
    runs_free(&chart->runs);
    free(chart->arguments.items);
    strings_free(&chart->groups);
    PQclear(chart->columns);
    free(chart->sql);
    return db_end(chart->db, ok, error);
}

/* Appends all that the chart's data depends on. A user's query may read other runs than its own. */
static bool add_cache_key(const Chart *chart, Buffer *key, Error *error)
{
    bool is_wide = !chart->query->is_per_run || !chart->query->is_built_in;

    array_each(argument, &chart->arguments) {
        if (argument->value != NULL)
            buffer_printf(key, "%s %zu %s\n", argument->name, strlen(argument->value),
                          argument->value);
    }
    buffer_add(key, chart->sql);
    return db_add_answer(
        chart->db, asset_text("report/run_stamp.sql"),
        PARAMS(chart->arguments.items[0], {"is_wide", SQL_BOOLEAN, is_wide ? "t" : "f"}), key,
        error);
}

/* Appends the chart's data, a newline, and the list of what the query said through tell(). */
static bool compute(const Chart *chart, Buffer *out, Error *error)
{
    Strings warnings = {0};

    db_keep_notices(chart->db, &warnings);
    PGresult *result = results_fetch(
        chart->db, &(SqlRequest){.sql = chart->sql, .params = chart->arguments.items}, error);
    db_keep_notices(chart->db, NULL);

    bool ok = result != NULL;
    if (!ok && !chart->query->is_built_in)
        query_blame(chart->query, 0, error);
    if (ok) {
        JsonWriter *json = json_writer_new(out);

        buffer_printf(out, "%s\n", PQgetvalue(result, 0, 0));
        json_put_words(json, NULL, (const char *const *)warnings.items, warnings.count);
        json_writer_free(json);
    }
    strings_free(&warnings);
    PQclear(result);
    return ok;
}

/* The run's label depends on who asks, so it is not part of what is cached or stored. */
static void put_computed(JsonWriter *json, const RunRef *run, Span computed)
{
    const char *newline = memrchr(computed.data, '\n', computed.length);
    Span data = {computed.data, (size_t)(newline - computed.data)};

    json_open_object(json, NULL);
    json_put_int(json, "run_id", run->run_id);
    json_put_text(json, "run", run->label);
    json_put_json(json, "data", data);
    json_put_json(json, "warnings", span_from(computed, data.length + 1));
    json_close_object(json);
}

static bool put_part(Chart *chart, ChartRequest *request, const RunRef *run, JsonWriter *json,
                     Error *error)
{
    Buffer key = {0}, part = {0};
    Cache *cache = request->cache;

    chart->arguments.items[0].value = INT_TEXT(run->run_id);

    bool ok = compose(chart, run, error) && (cache == NULL || add_cache_key(chart, &key, error));
    if (ok && (cache == NULL || !cache_get(cache, buffer_span(&key), &part))) {
        request->was_computed = true;
        ok = compute(chart, &part, error);
        if (ok && cache != NULL)
            cache_put(cache, buffer_span(&key), buffer_span(&part));
    }
    chart->arguments.items[0].value = NO_RUN;
    if (ok)
        put_computed(json, run, buffer_span(&part));
    buffer_free(&key);
    buffer_free(&part);
    return ok;
}

bool chart_add_data(Db *db, ChartRequest *request, Buffer *out, Error *error)
{
    Chart chart = {
        .db = db, .query = request->report.query, .view = &request->view, .wrap = chart_sql};
    bool ok = chart_open(&chart, &request->report, error);

    if (!ok)
        return chart_close(&chart, false, error);

    JsonWriter *json = json_writer_new(out);
    json_open_object(json, NULL);
    json_put_words(json, "groups", (const char *const *)chart.groups.items, chart.groups.count);
    json_put_json(json, "chart", span_of(chart.query->chart.json));
    json_open_array(json, "parts");
    array_each(run, &chart.runs)
        ok = ok && put_part(&chart, request, run, json, error);
    json_close_array(json);
    results_put_columns(json, chart.columns);
    json_close_object(json);
    json_writer_free(json);
    return chart_close(&chart, ok, error);
}

bool chart_add_csv(Db *db, ChartRequest *request, Buffer *out, Error *error)
{
    Chart chart = {
        .db = db, .query = request->report.query, .view = &request->view, .wrap = chart_rows_sql};
    char *text = NULL;
    size_t length = 0;
    Writer writer = {.out = open_memstream(&text, &length), .format = FORMAT_CSV};

    if (writer.out == NULL)
        return fail_errno(error, "cannot hold the rows");

    bool ok = chart_open(&chart, &request->report, error);
    array_each(run, &chart.runs) {
        chart.arguments.items[0].value = INT_TEXT(run->run_id);
        ok = ok && compose(&chart, run, error) &&
             results_write(db,
                           &(SqlRequest){.sql = chart.sql,
                                         .params = chart.arguments.items,
                                         .run_label = chart.runs.count > 1 ? run->label : NULL,
                                         .keeps_writer_open = true},
                           &writer, error);
        chart.arguments.items[0].value = NO_RUN;
    }
    (ok ? writer_finish : writer_abandon)(&writer);
    fclose(writer.out);
    buffer_add_bytes(out, text, length);
    free(text);
    return chart_close(&chart, ok, error);
}
