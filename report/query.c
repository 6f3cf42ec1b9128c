#include "report/query.h"

#include <stdarg.h>
#include <stdio.h>
#include <yaml.h>

#include "base/text.h"
#include "report/yaml_json.h"

#define FENCE "-- ---"

typedef struct {
    Query *query;
    yaml_document_t document;
    Error *error;
} Header;

static const struct {
    const char *name;
    SqlType sql_type;
} param_types[] = {{"run", SQL_INTEGER},   {"runs", SQL_TEXT}, {"integer", SQL_BIGINT},
                   {"number", SQL_DOUBLE}, {"text", SQL_TEXT}, {"boolean", SQL_BOOLEAN}};

#define reject(...) (describe_mistake(__VA_ARGS__), false)

static void describe_mistake(Header *header, const yaml_node_t *node, const char *format, ...)
    PRINTF_LIKE(3, 4);

static void describe_mistake(Header *header, const yaml_node_t *node, const char *format, ...)
{
    char cause[512];
    va_list args;

    va_start(args, format);
    vsnprintf(cause, sizeof(cause), format, args);
    va_end(args);
    error_set(header->error, "%s:%zu: %s", header->query->path, node->start_mark.line + 1, cause);
}

static yaml_node_t *node_at(Header *header, int index)
{
    return yaml_document_get_node(&header->document, index);
}

static bool read_text(Header *header, const yaml_node_t *node, const char **text)
{
    if (node->type != YAML_SCALAR_NODE)
        return reject(header, node, "expected a single value here");

    Span value = {(const char *)node->data.scalar.value, node->data.scalar.length};
    span_drop(&value, "\n");
    *text = arena_copy(&header->query->arena, value);
    return true;
}

static bool read_words(Header *header, const yaml_node_t *node, Words *words)
{
    if (node->type != YAML_SEQUENCE_NODE)
        return reject(header, node, "expected a list here, such as [a, b]");
    for (const int *item = node->data.sequence.items.start; item < node->data.sequence.items.top;
         item++) {
        const char *word = NULL;
        if (!read_text(header, node_at(header, *item), &word))
            return false;
        array_push(words, word);
    }
    return true;
}

typedef bool MemberReader(Header *header, const yaml_node_t *key_node, const char *key,
                          const yaml_node_t *value);

static bool read_mapping(Header *header, const yaml_node_t *node, MemberReader *read_member)
{
    if (node->type != YAML_MAPPING_NODE)
        return reject(header, node, "expected keys with values here, such as {description: ...}");
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key_node = node_at(header, pair->key);
        const char *key = NULL;

        if (!read_text(header, key_node, &key) ||
            !read_member(header, key_node, key, node_at(header, pair->value)))
            return false;
    }
    return true;
}

static bool reject_key(Header *header, const yaml_node_t *node, const char *key, const char *known)
{
    describe_mistake(header, node, "unknown key \"%s\"", key);
    error_hint(header->error, "the keys here are %s; inside { }, quote text that has a comma",
               known);
    return false;
}

static bool read_type(Header *header, const yaml_node_t *node, QueryParam *param)
{
    if (!read_text(header, node, &param->type))
        return false;
    for (size_t i = 0; i < LENGTH(param_types); i++) {
        if (strcmp(param->type, param_types[i].name) == 0) {
            param->sql_type = param_types[i].sql_type;
            return true;
        }
    }
    return reject(header, node, "a type is run, runs, integer, number, text or boolean, not \"%s\"",
                  param->type);
}

static bool read_default(Header *header, const yaml_node_t *node, QueryParam *param)
{
    param->is_required = false;
    if (!read_text(header, node, &param->default_value))
        return false;

    Span value = span_of(param->default_value);
    if (node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
        (span_is_empty(value) || span_equals(value, "null") || span_equals(value, "~")))
        param->default_value = NULL;
    return true;
}

static bool read_param_member(Header *header, const yaml_node_t *key_node, const char *key,
                              const yaml_node_t *value)
{
    QueryParam *param = array_last(&header->query->params);

    if (strcmp(key, "type") == 0)
        return read_type(header, value, param);
    if (strcmp(key, "description") == 0)
        return read_text(header, value, &param->description);
    if (strcmp(key, "default") == 0)
        return read_default(header, value, param);
    if (strcmp(key, "choices") == 0)
        return read_words(header, value, &param->choices);
    return reject_key(header, key_node, key, "type, description, default and choices");
}

static bool read_param(Header *header, const yaml_node_t *key_node, const char *key,
                       const yaml_node_t *value)
{
    Error cause;

    array_push(&header->query->params,
               (QueryParam){key, "text", SQL_TEXT, .description = "", .is_required = true});
    if (!read_mapping(header, value, read_param_member))
        return false;

    const QueryParam *param = array_last(&header->query->params);
    if ((strcmp(param->type, "run") == 0) != (strcmp(key, "run_id") == 0))
        return reject(header, key_node, "run_id, and no other parameter, has the type run");
    if (param->default_value != NULL && !query_param_accepts(param, param->default_value, &cause))
        return reject(header, key_node, "bad default: %s", cause.message);
    return true;
}

static bool read_column_member(Header *header, const yaml_node_t *key_node, const char *key,
                               const yaml_node_t *value)
{
    QueryColumn *column = array_last(&header->query->columns);

    if (strcmp(key, "description") == 0)
        return read_text(header, value, &column->description);
    if (strcmp(key, "unit") == 0)
        return read_text(header, value, &column->unit);
    if (strcmp(key, "link") == 0)
        return read_text(header, value, &column->link);
    return reject_key(header, key_node, key, "description, unit and link");
}

static bool read_column(Header *header, const yaml_node_t *key_node, const char *key,
                        const yaml_node_t *value)
{
    (void)key_node;
    array_push(&header->query->columns, (QueryColumn){.name = key, .description = ""});
    return read_mapping(header, value, read_column_member);
}

static bool read_names(Header *header, const yaml_node_t *node, Words *names)
{
    if (node->type != YAML_SCALAR_NODE)
        return read_words(header, node, names);
    array_push(names, NULL);
    return read_text(header, node, array_last(names));
}

static bool read_chart_type(Header *header, const yaml_node_t *node)
{
    static const char *const types[][2] = {
        {"line", "line"},         {"step", "line"},           {"scatter", "scatter"},
        {"bar", "scatter"},       {"histogram", "histogram"}, {"timeline", "timeline"},
        {"graph", "graph"},       {"stack", "stack"},         {"lanes", "lanes"},
        {"flame", "flame"},       {"network", "network"},     {"table", "table"},
        {"figures", "table"},     {"shares", "table"},        {"findings", "table"},
        {"errorbars", "scatter"}, {"spans", "spans"}};
    const char *type = NULL;

    if (!read_text(header, node, &type))
        return false;
    for (size_t i = 0; i < LENGTH(types); i++) {
        if (strcmp(type, types[i][0]) == 0) {
            header->query->chart.wrapper = types[i][1];
            return true;
        }
    }
    return reject(header, node,
                  "a chart is line, step, scatter, bar, errorbars, histogram, stack, spans, "
                  "timeline, lanes, graph, flame, "
                  "network, table, figures, shares or findings, not \"%s\"",
                  type);
}

static bool read_chart_member(Header *header, const yaml_node_t *key_node, const char *key,
                              const yaml_node_t *value)
{
    QueryChart *chart = &header->query->chart;

    if (strcmp(key, "type") == 0)
        return read_chart_type(header, value);
    if (strcmp(key, "x") == 0 || strcmp(key, "y") == 0)
        return read_names(header, value, *key == 'x' ? &chart->x : &chart->y);
    if (strcmp(key, "series") == 0 || strcmp(key, "flag") == 0)
        return read_text(header, value, *key == 's' ? &chart->series : &chart->flag);
    return strcmp(key, "timed") == 0 || strcmp(key, "names") == 0 ||
           reject_key(header, key_node, key, "type, x, y, series, flag, names and timed");
}

static bool read_chart(Header *header, const yaml_node_t *node)
{
    QueryChart *chart = &header->query->chart;
    Buffer json = {0};
    bool ok = read_mapping(header, node, read_chart_member) &&
              (yaml_add_json(&json, &header->document, node) || reject(header, node, "too deep"));
    Span wrapper = span_of(chart->wrapper);

    chart->json = arena_copy(&header->query->arena, buffer_span(&json));
    buffer_free(&json);
    if (ok && (span_equals(wrapper, "line") || span_equals(wrapper, "scatter")) &&
        (chart->x.count == 0 || chart->y.count == 0))
        return reject(header, node, "this type of chart needs an x and a y");
    if (ok && span_equals(wrapper, "stack") && (chart->x.count != 2 || chart->y.count == 0))
        return reject(header, node, "a stack needs a y, and as x the two ends of its bars");
    if (ok && span_equals(wrapper, "spans") && (chart->x.count != 2 || chart->series == NULL))
        return reject(header, node, "spans need a series, and as x their two ends");
    return ok;
}

static bool read_top_member(Header *header, const yaml_node_t *key_node, const char *key,
                            const yaml_node_t *value)
{
    Query *query = header->query;

    if (strcmp(key, "title") == 0)
        return read_text(header, value, &query->title);
    if (strcmp(key, "description") == 0)
        return read_text(header, value, &query->description);
    if (strcmp(key, "needs") == 0)
        return read_words(header, value, &query->needs);
    if (strcmp(key, "params") == 0)
        return read_mapping(header, value, read_param);
    if (strcmp(key, "columns") == 0)
        return read_mapping(header, value, read_column);
    if (strcmp(key, "chart") == 0)
        return read_chart(header, value);
    return reject_key(header, key_node, key,
                      "title, description, needs, params, columns and chart");
}

/* The header without its "-- ", and on the same line numbers as in the file. */
static bool extract_yaml(const Query *query, Buffer *yaml, Error *error)
{
    Span rest = span_of(query->sql), line = {0};
    int number = 0;

    while (span_next_line(&rest, &line) && (number++, span_is_empty(span_trim(line))))
        buffer_add_char(yaml, '\n');
    if (!span_equals(span_trim(line), FENCE))
        return true;
    for (buffer_add_char(yaml, '\n'); number++, span_next_line(&rest, &line);) {
        if (span_equals(span_trim(line), FENCE))
            return true;
        if (!span_skip(&line, "--") && !span_is_empty(span_trim(line)))
            break;
        span_skip(&line, " ");
        buffer_printf(yaml, "%.*s\n", SPAN_ARGS(line));
    }
    return fail(error, "%s:%d: the header must end with a line of \"" FENCE "\"", query->path,
                number);
}

static bool read_header(Query *query, Error *error)
{
    Header header = {.query = query, .error = error};
    Buffer yaml = {0};
    yaml_parser_t parser;

    bool ok = extract_yaml(query, &yaml, error);
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)buffer_text(&yaml), yaml.length);
    if (ok && !yaml_parser_load(&parser, &header.document)) {
        ok = fail(error, "%s:%zu: the header is not YAML: %s", query->path,
                  parser.problem_mark.line + 1, parser.problem);
    } else if (ok) {
        const yaml_node_t *top = yaml_document_get_root_node(&header.document);
        ok = top == NULL || read_mapping(&header, top, read_top_member);
        yaml_document_delete(&header.document);
    }
    yaml_parser_delete(&parser);
    buffer_free(&yaml);
    return ok;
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
    Buffer clean = {0};

    text_add_clean(&clean, span_of(text));
    query->sql = arena_copy(&query->arena, buffer_span(&clean));
    buffer_free(&clean);
    query->title = query->name = arena_copy(&query->arena, span_of(name));
    query->path = arena_copy(&query->arena, span_of(path));
    query->description = "";
    query->chart = (QueryChart){"{}", "table"};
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
    arena_free(&query->arena);
    free(query);
}
