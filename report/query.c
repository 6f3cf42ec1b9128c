#include "report/query.h"

#include "base/sql_header.h"
#include "report/yaml_json.h"

typedef struct {
    Query *query;
    YamlFile file;
} Header;

static const struct {
    const char *name;
    SqlType sql_type;
} param_types[] = {{"run", SQL_INTEGER},   {"runs", SQL_TEXT}, {"integer", SQL_BIGINT},
                   {"number", SQL_DOUBLE}, {"text", SQL_TEXT}, {"boolean", SQL_BOOLEAN}};

static bool read_type(Header *header, const yaml_node_t *node, QueryParam *param)
{
    if (!yaml_read_text(&header->file, node, &param->type))
        return false;
    for (size_t i = 0; i < LENGTH(param_types); i++) {
        if (strcmp(param->type, param_types[i].name) == 0) {
            param->sql_type = param_types[i].sql_type;
            return true;
        }
    }
    return yaml_reject(&header->file, node,
                       "a type is run, runs, integer, number, text or boolean, not \"%s\"",
                       param->type);
}

static bool read_default(Header *header, const yaml_node_t *node, QueryParam *param)
{
    param->is_required = false;
    if (!yaml_read_text(&header->file, node, &param->default_value))
        return false;

    Span value = span_of(param->default_value);
    if (node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
        (span_is_empty(value) || span_equals(value, "null") || span_equals(value, "~")))
        param->default_value = NULL;
    return true;
}

static bool read_param_member(void *context, const yaml_node_t *key_node, const char *key,
                              const yaml_node_t *value)
{
    Header *header = context;
    QueryParam *param = array_last(&header->query->params);

    if (strcmp(key, "type") == 0)
        return read_type(header, value, param);
    if (strcmp(key, "description") == 0)
        return yaml_read_text(&header->file, value, &param->description);
    if (strcmp(key, "default") == 0)
        return read_default(header, value, param);
    if (strcmp(key, "choices") == 0)
        return yaml_read_words(&header->file, value, &param->choices);
    return yaml_reject_key(&header->file, key_node, "type, description, default and choices");
}

static bool read_param(void *context, const yaml_node_t *key_node, const char *key,
                       const yaml_node_t *value)
{
    Header *header = context;
    Error cause;

    array_push(&header->query->params,
               (QueryParam){key, "text", SQL_TEXT, .description = "", .is_required = true,
                            .line = yaml_line(key_node)});
    if (!yaml_read_mapping(&header->file, value, read_param_member, header))
        return false;

    const QueryParam *param = array_last(&header->query->params);
    if ((strcmp(param->type, "run") == 0) != (strcmp(key, "run_id") == 0))
        return yaml_reject(&header->file, key_node,
                           "run_id, and no other parameter, has the type run");
    if (param->default_value != NULL && !query_param_accepts(param, param->default_value, &cause))
        return yaml_reject(&header->file, key_node, "bad default: %s", cause.message);
    return true;
}

static bool read_link(Header *header, const yaml_node_t *node, QueryColumn *column)
{
    static const char *const kinds[] = {"run", "task", "worker", "file", "call", "kind"};

    if (!yaml_read_text(&header->file, node, &column->link))
        return false;
    for (size_t i = 0; i < LENGTH(kinds); i++) {
        if (strcmp(column->link, kinds[i]) == 0)
            return true;
    }
    return yaml_reject(&header->file, node,
                       "a link is run, task, worker, file, call or kind, not \"%s\"", column->link);
}

static bool read_column_member(void *context, const yaml_node_t *key_node, const char *key,
                               const yaml_node_t *value)
{
    Header *header = context;
    QueryColumn *column = array_last(&header->query->columns);

    if (strcmp(key, "description") == 0)
        return yaml_read_text(&header->file, value, &column->description);
    if (strcmp(key, "unit") == 0)
        return yaml_read_text(&header->file, value, &column->unit);
    if (strcmp(key, "title") == 0)
        return yaml_read_text(&header->file, value, &column->title);
    if (strcmp(key, "link") == 0)
        return read_link(header, value, column);
    return yaml_reject_key(&header->file, key_node, "title, description, unit and link");
}

static bool read_column(void *context, const yaml_node_t *key_node, const char *key,
                        const yaml_node_t *value)
{
    Header *header = context;
    (void)key_node;
    array_push(&header->query->columns, (QueryColumn){.name = key, .description = ""});
    return yaml_read_mapping(&header->file, value, read_column_member, header);
}

bool query_set_chart_type(QueryChart *chart, const char *type)
{
    static const struct {
        const char *name, *wrapper;
    } types[] = {{"line", "line"},         {"step", "line"},         {"scatter", "scatter"},
                 {"bar", "scatter"},       {"errorbars", "scatter"}, {"histogram", "histogram"},
                 {"cdf", "histogram"},     {"stack", "stack"},       {"spans", "spans"},
                 {"timeline", "timeline"}, {"lanes", "lanes"},       {"graph", "graph"},
                 {"flame", "flame"},       {"network", "network"},   {"table", "table"},
                 {"figures", "table"},     {"shares", "table"},      {"findings", "table"}};

    for (size_t i = 0; i < LENGTH(types); i++) {
        if (strcmp(type, types[i].name) == 0) {
            chart->type = types[i].name;
            chart->wrapper = types[i].wrapper;
            return true;
        }
    }
    return false;
}

static bool read_chart_type(Header *header, const yaml_node_t *node)
{
    const char *type = NULL;

    return yaml_read_text(&header->file, node, &type) &&
           (query_set_chart_type(&header->query->chart, type) ||
            yaml_reject(&header->file, node,
                        "a chart is line, step, scatter, bar, errorbars, histogram, cdf, stack, "
                        "spans, timeline, lanes, graph, flame, network, table, figures, shares or "
                        "findings, not \"%s\"",
                        type));
}

static bool read_chart_member(void *context, const yaml_node_t *key_node, const char *key,
                              const yaml_node_t *value)
{
    Header *header = context;
    QueryChart *chart = &header->query->chart;
    const char *for_the_page;

    if (strcmp(key, "type") == 0)
        return read_chart_type(header, value);
    if (strcmp(key, "x") == 0 || strcmp(key, "y") == 0)
        return yaml_read_words(&header->file, value, *key == 'x' ? &chart->x : &chart->y);
    if (strcmp(key, "series") == 0 || strcmp(key, "flag") == 0)
        return yaml_read_text(&header->file, value, *key == 's' ? &chart->series : &chart->flag);
    if (strcmp(key, "hidden") == 0)
        return yaml_read_words(&header->file, value, &chart->hidden);
    if (strcmp(key, "y_title") == 0)
        return yaml_read_text(&header->file, value, &chart->y_title);
    if (strcmp(key, "y_named_by") == 0)
        return yaml_read_text(&header->file, value, &chart->y_named_by);
    if (strcmp(key, "timed") == 0 || strcmp(key, "names") == 0)
        return yaml_read_text(&header->file, value, &for_the_page);
    return yaml_reject_key(
        &header->file, key_node,
        "type, x, y, series, flag, hidden, y_title, y_named_by, names and timed");
}

static bool read_chart(Header *header, const yaml_node_t *node)
{
    QueryChart *chart = &header->query->chart;
    Buffer json = {0};
    bool ok = yaml_read_mapping(&header->file, node, read_chart_member, header) &&
              yaml_add_json(&json, &header->file, node);
    Span wrapper = span_of(chart->wrapper);

    chart->json = arena_copy(&header->query->arena, buffer_span(&json));
    chart->line = yaml_line(node);
    buffer_free(&json);
    if (ok && span_equals(wrapper, "histogram") && chart->x.count == 0)
        return yaml_reject(&header->file, node, "this type of chart needs an x");
    if (ok && (span_equals(wrapper, "line") || span_equals(wrapper, "scatter")) &&
        (chart->x.count == 0 || chart->y.count == 0))
        return yaml_reject(&header->file, node, "this type of chart needs an x and a y");
    if (ok && span_equals(wrapper, "stack") && (chart->x.count != 2 || chart->y.count == 0))
        return yaml_reject(&header->file, node,
                           "a stack needs a y, and as x the two ends of its bars");
    if (ok && span_equals(wrapper, "spans") && (chart->x.count != 2 || chart->series == NULL))
        return yaml_reject(&header->file, node, "spans need a series, and as x their two ends");
    return ok;
}

static bool read_top_member(void *context, const yaml_node_t *key_node, const char *key,
                            const yaml_node_t *value)
{
    Header *header = context;
    Query *query = header->query;

    if (strcmp(key, "title") == 0)
        return yaml_read_text(&header->file, value, &query->title);
    if (strcmp(key, "description") == 0)
        return yaml_read_text(&header->file, value, &query->description);
    if (strcmp(key, "caption") == 0)
        return yaml_read_text(&header->file, value, &query->caption);
    if (strcmp(key, "needs") == 0) {
        query->needs_line = yaml_line(key_node);
        return yaml_read_words(&header->file, value, &query->needs);
    }
    if (strcmp(key, "params") == 0)
        return yaml_read_mapping(&header->file, value, read_param, header);
    if (strcmp(key, "columns") == 0)
        return yaml_read_mapping(&header->file, value, read_column, header);
    if (strcmp(key, "chart") == 0)
        return read_chart(header, value);
    return yaml_reject_key(&header->file, key_node,
                           "title, description, caption, needs, params, columns and chart");
}

static bool read_header(Query *query, Error *error)
{
    Header header = {query, {query->path, &query->arena, error}};

    return sql_header_read(&header.file, span_of(query->sql), read_top_member, &header, NULL);
}

static bool uses_run_id(const char *sql)
{
    Statement statement = statement_bind(sql, PARAMS({"run_id", SQL_INTEGER, NULL}));
    bool is_used = statement.values.count > 0;

    statement_free(&statement);
    return is_used;
}

Query *query_parse(const char *name, const char *path, const char *text, Error *error)
{
    Query *query = xcalloc(1, sizeof(*query));

    query->sql = arena_copy(&query->arena, span_of(text));
    query->title = query->name = arena_copy(&query->arena, span_of(name));
    query->path = arena_copy(&query->arena, span_of(path));
    query->description = "";
    query->chart = (QueryChart){"{}", "table", "table"};
    query->is_per_run = uses_run_id(text);
    if (read_header(query, error))
        return query;
    query_free(query);
    return NULL;
}

const QueryParam *query_param(const Query *query, Span name)
{
    array_each(param, &query->params) {
        if (span_equals(name, param->name))
            return param;
    }
    return NULL;
}

void query_blame(const Query *query, int line, Error *error)
{
    QueryPart own = {query->path, 1};

    array_each(part, &query->parts) {
        if (query->blames_only_parts && line > 0)
            line = line < part->first_line ? 0 : line < part->end_line ? line : part->end_line - 1;
        if (line >= part->first_line && line < part->end_line)
            own = *part;
    }
    if (line > 0)
        error_context(error, "%s:%d", own.path, line - own.first_line + 1);
    else
        error_context(error, "%s", own.path);
}

static bool has_type(const QueryParam *param, Span value)
{
    int64_t integer;
    double number;

    switch (param->sql_type) {
    case SQL_BOOLEAN:
        return span_equals(value, "true") || span_equals(value, "false");
    case SQL_DOUBLE:
        return span_to_double(value, &number);
    case SQL_TEXT:
        return true;
    default:
        return span_to_int(value, &integer);
    }
}

bool query_param_accepts(const QueryParam *param, const char *value, Error *error)
{
    Buffer choices = {0};
    bool is_listed = param->choices.count == 0;

    if (!has_type(param, span_of(value)))
        return fail_usage(error, "%s must be %s, not \"%s\"", param->name,
                          param->sql_type == SQL_BOOLEAN  ? "true or false"
                          : param->sql_type == SQL_DOUBLE ? "a number"
                                                          : "a whole number",
                          value);
    array_each(choice, &param->choices) {
        is_listed = is_listed || strcmp(*choice, value) == 0;
        buffer_printf(&choices, "%s%s", choices.length ? ", " : "", *choice);
    }
    if (!is_listed)
        (void)fail_usage(error, "%s must be one of %s, not \"%s\"", param->name,
                         buffer_text(&choices), value);
    buffer_free(&choices);
    return is_listed;
}

void query_add_subquery(Buffer *out, const Query *query)
{
    Span rest = span_of(query->sql), body = rest;

    for (Span line; span_next_line(&rest, &line);) {
        Span code = span_trim(line), before = code;

        if (span_skip_past(&before, "; --") || span_skip_past(&before, ";--"))
            code = span_until(code, ";");
        span_drop(&code, ";");
        if (!span_is_empty(span_trim(line)) && !span_starts_with(code, "--"))
            body.length = (size_t)(code.data - body.data) + code.length;
    }
    buffer_printf(out, "%.*s\n", SPAN_ARGS(body));
}

void query_free(Query *query)
{
    if (query == NULL)
        return;
    array_each(param, &query->params)
        free(param->choices.items);
    free(query->params.items);
    free(query->columns.items);
    free(query->needs.items);
    free(query->parts.items);
    free(query->chart.x.items);
    free(query->chart.y.items);
    free(query->chart.hidden.items);
    array_each(finding, &query->findings)
        query_free(*finding);
    free(query->findings.items);
    strings_free(&query->mistakes);
    arena_free(&query->arena);
    free(query);
}
