#include "report/chart.h"

#include "base/assets.h"

typedef struct {
    const Query *query;
    const PGresult *columns;
    ChartView view;
    Buffer sql;
    Error *error;
} Composer;

char *chart_describing_sql(const Query *query)
{
    Buffer sql = {0};

    buffer_add(&sql, "SELECT * FROM (");
    query_add_subquery(&sql, query);
    buffer_add(&sql, ") AS report LIMIT 0");
    return buffer_take(&sql);
}

static void add_name(Buffer *out, const char *name)
{
    buffer_add(out, "report.");
    sql_add_quoted(out, '"', name);
}

static Oid type_of(const Composer *composer, const char *name)
{
    for (int i = 0; i < PQnfields(composer->columns); i++) {
        if (strcmp(PQfname(composer->columns, i), name) == 0)
            return PQftype(composer->columns, i);
    }
    error_set(composer->error, "there is no column \"%s\" to chart or sort by", name);
    composer->error->is_usage = name == composer->view.sort;
    query_blame(composer->query, composer->error->is_usage ? 0 : composer->query->chart.line,
                composer->error);
    return 0;
}

static bool add_column(Composer *composer, const char *name)
{
    if (name == NULL)
        buffer_add(&composer->sql, "NULL");
    else
        add_name(&composer->sql, name);
    return name == NULL || type_of(composer, name) != 0;
}

static bool is_number(Oid type)
{
    return type == SQL_SMALLINT || type == SQL_INTEGER || type == SQL_BIGINT || type == SQL_REAL ||
           type == SQL_DOUBLE || type == SQL_NUMERIC;
}

/* On the x axis, text stands for its place in the report's order. */
static bool add_number(Composer *composer, const char *name, bool is_x)
{
    Oid type = name ? type_of(composer, name) : SQL_TEXT;
    bool is_numeric = is_number(type);

    if (type != 0 && !is_numeric && !sql_type_is_time(type)) {
        buffer_add(&composer->sql, "(row_number() OVER ())::float8");
        return is_x || fail(composer->error, "%s:%d: the chart's y, %s, is not a number",
                            composer->query->path, composer->query->chart.line, name ? name : "");
    }
    buffer_add(&composer->sql, is_numeric ? "(" : "extract(epoch FROM ");
    add_name(&composer->sql, name);
    buffer_add(&composer->sql, ")::float8");
    return type != 0;
}

static bool add_order(Composer *composer)
{
    if (composer->view.sort == NULL)
        return true;
    buffer_add(&composer->sql, "ORDER BY ");

    bool ok = add_column(composer, composer->view.sort);
    buffer_add(&composer->sql, composer->view.is_descending ? " DESC NULLS LAST" : "");
    return ok;
}

static bool is_timed(const Query *query)
{
    return query->is_per_run && query->chart.x.count > 0 &&
           strcmp(query->chart.x.items[0], "time_s") == 0;
}

static void add_columns(Composer *composer, const char *function)
{
    for (int i = 0; i < PQnfields(composer->columns); i++) {
        buffer_printf(&composer->sql, "%s%s(", i ? ", " : "", function);
        add_name(&composer->sql, PQfname(composer->columns, i));
        buffer_add_char(&composer->sql, ')');
    }
}

static void add_boolean(Composer *composer, bool value)
{
    buffer_add(&composer->sql, value ? "TRUE" : "FALSE");
}

static bool add_wrapper(Composer *composer, const char *name);

static bool is_level(const Query *query)
{
    return strcmp(query->chart.type, "step") == 0;
}

static bool has_own_source(const Query *query)
{
    char *path = xasprintf("report/charts/own/%s.sql", query->name);
    bool exists = query->is_built_in && asset_next(path, NULL) != NULL;

    free(path);
    return exists;
}

static const char *wrapper_of(const Query *query)
{
    return is_level(query) && has_own_source(query) ? "step" : query->chart.wrapper;
}

/* What a wrapper draws: from the report's rows, or for some built-in reports by a shorter way. */
static bool add_source(Composer *composer)
{
    const Query *query = composer->query;
    char *name = has_own_source(query) ? xasprintf("own/%s", query->name)
                                       : xasprintf("any/%s", wrapper_of(query));
    bool ok = add_wrapper(composer, name);

    free(name);
    return ok;
}

static bool add_part(Composer *composer, Span name, size_t y)
{
    const QueryChart *chart = &composer->query->chart;

    if (span_equals(name, "source"))
        return add_source(composer);
    if (span_equals(name, "x"))
        return add_number(composer, chart->x.count ? chart->x.items[0] : NULL, true);
    if (span_equals(name, "x_end"))
        return add_number(composer, chart->x.items[1], false);
    if (span_equals(name, "first_y"))
        return chart->y.count ? add_number(composer, chart->y.items[0], false)
                              : add_column(composer, NULL);
    if (span_equals(name, "y"))
        return add_number(composer, chart->y.items[y], false);
    if (span_equals(name, "series") || span_equals(name, "flag"))
        return add_column(composer, span_equals(name, "flag") ? chart->flag : chart->series);
    if (span_equals(name, "order"))
        return add_order(composer);
    if (span_equals(name, "timed"))
        add_boolean(composer, is_timed(composer->query));
    else if (span_equals(name, "is_level"))
        add_boolean(composer, is_level(composer->query));
    else if (span_equals(name, "has_series"))
        add_boolean(composer, chart->series != NULL);
    else if (span_equals(name, "name"))
        sql_add_quoted(&composer->sql, '\'', composer->query->name);
    else if (span_equals(name, "report"))
        query_add_subquery(&composer->sql, composer->query);
    else if (span_equals(name, "n") || span_equals(name, "count"))
        buffer_add_int(&composer->sql, (int64_t)(span_equals(name, "n") ? y + 1 : chart->y.count));
    else if (span_equals(name, "columns"))
        add_columns(composer, "to_json");
    else if (span_equals(name, "plain_columns"))
        add_columns(composer, "");
    return true;
}

/* Fills each {{part}}. A line with {{y}} or {{n}} is repeated for each of the y columns. */
static bool add_line(Composer *composer, Span line)
{
    bool is_repeated = span_contains(line, "{{y}}") || span_contains(line, "{{n}}"), ok = true;

    for (size_t y = 0; ok && y < (is_repeated ? composer->query->chart.y.count : 1); y++) {
        Span rest = line;

        for (Span after = rest; ok && span_skip_past(&after, "{{"); rest = after) {
            Span name = span_until(after, "}");

            buffer_add_bytes(&composer->sql, rest.data, (size_t)(after.data - rest.data) - 2);
            ok = add_part(composer, name, y);
            after = span_from(after, name.length + 2);
        }
        buffer_printf(&composer->sql, "%.*s\n", SPAN_ARGS(rest));
    }
    return ok;
}

static bool add_wrapper(Composer *composer, const char *name)
{
    char *path = xasprintf("report/charts/%s.sql", name);
    bool ok = true;

    for (Span rest = span_of(asset_text(path)), line; ok && span_next_line(&rest, &line);)
        ok = add_line(composer, line);
    free(path);
    return ok;
}

static char *compose(Composer composer, const char *wrapper)
{
    if (add_wrapper(&composer, wrapper))
        return buffer_take(&composer.sql);
    buffer_free(&composer.sql);
    return NULL;
}

char *chart_sql(const Query *query, const PGresult *columns, ChartView view, Error *error)
{
    return compose((Composer){query, columns, view, .error = error},
                   view.is_table ? "table" : wrapper_of(query));
}

char *chart_rows_sql(const Query *query, const PGresult *columns, ChartView view, Error *error)
{
    static const struct {
        const char *wrapper, *filter;
    } filters[] = {{"line", "in_view/points"},      {"scatter", "in_view/points"},
                   {"histogram", "in_view/points"}, {"spans", "in_view/stretches"},
                   {"stack", "in_view/stretches"},  {"timeline", "in_view/timeline"},
                   {"lanes", "in_view/lanes"}};
    const char *filter = "in_view/page";

    for (size_t i = 0; !view.is_table && i < LENGTH(filters); i++) {
        if (strcmp(query->chart.wrapper, filters[i].wrapper) == 0)
            filter = filters[i].filter;
    }
    return compose((Composer){query, columns, view, .error = error}, filter);
}
