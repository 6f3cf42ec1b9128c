#include "report/functions.h"

#include "base/assets.h"
#include "report/catalog.h"
#include "report/chart.h"
#include "report/report.h"
#include "report/results.h"

/* Those with no default come first, since SQL wants them so. */
static Arguments arguments_of(const Query *query, Buffer *list)
{
    Arguments arguments = {0};

    for (int is_optional = 0; is_optional < 2; is_optional++) {
        array_each(param, &query->params) {
            if (param->is_required == is_optional)
                continue;

            array_push(&arguments, (Param){param->name, param->sql_type,
                                           strcmp(param->name, "run_id") == 0 ? NO_RUN : NULL});
            buffer_add(list, list->length ? ", " : "");
            sql_add_quoted(list, '"', param->name);
            buffer_printf(list, " %s",
                          param->sql_type == SQL_INTEGER   ? "integer"
                          : param->sql_type == SQL_BIGINT  ? "bigint"
                          : param->sql_type == SQL_DOUBLE  ? "float8"
                          : param->sql_type == SQL_BOOLEAN ? "boolean"
                                                           : "text");
            buffer_add(list, !is_optional ? "" : param->default_value ? " = " : " = NULL");
            if (is_optional && param->default_value != NULL)
                sql_add_quoted(list, '\'', param->default_value);
        }
    }
    array_push(&arguments, (Param){0});
    return arguments;
}

/* Parameters are numbered as they are first met, so a first line meets them in their order. */
static char *body_of(const Query *query, const Arguments *arguments)
{
    Buffer sql = {0};

    for (const Param *param = arguments->items; param->name != NULL; param++)
        buffer_printf(&sql, ":%s ", param->name);
    buffer_add(&sql, "\n");
    query_add_subquery(&sql, query);

    Statement statement = statement_bind(buffer_text(&sql), arguments->items);
    char *body = xstrdup(strchr(buffer_text(&statement.sql), '\n'));
    statement_free(&statement);
    buffer_free(&sql);
    return body;
}

static bool define(Db *db, const Query *query, Error *error)
{
    Buffer list = {0}, names = {0}, types = {0};
    Arguments arguments = arguments_of(query, &list);
    char *describing = chart_describing_sql(query), *body = body_of(query, &arguments);
    PGresult *columns =
        results_fetch(db, &(SqlRequest){describing, NULL, arguments.items, query}, error);

    for (int i = 0; i < PQnfields(columns); i++) {
        buffer_printf(&names, "%s%s", i ? " " : "", PQfname(columns, i));
        buffer_printf(&types, "%s%u", i ? " " : "", PQftype(columns, i));
    }

    bool ok = columns != NULL &&
              db_run(db, asset_text("report/define_function.sql"),
                     PARAMS({"name", SQL_TEXT, query->name}, {"list", SQL_TEXT, buffer_text(&list)},
                            {"names", SQL_TEXT, buffer_text(&names)},
                            {"types", SQL_TEXT, buffer_text(&types)}, {"body", SQL_TEXT, body},
                            {"argument_count", SQL_INTEGER, INT_TEXT((int64_t)arguments.count - 1)},
                            {"about", SQL_TEXT, query->description},
                            {"is_per_run", SQL_BOOLEAN, query->is_per_run ? "t" : "f"}),
                     error);
    PQclear(columns);
    free(describing);
    free(body);
    free(arguments.items);
    buffer_free(&list);
    buffer_free(&names);
    buffer_free(&types);
    return ok;
}

bool functions_define(Db *db, Error *error)
{
    Catalog catalog;
    /* define() has the server read each report anyway. */
    bool ok = catalog_open(&catalog, CATALOG_REPORTS, NULL, error) &&
              db_run(db, "SET LOCAL check_function_bodies = off", NULL, error);

    array_each(entry, &catalog) {
        Query *query = ok ? catalog_read(entry, error) : NULL;

        ok = query != NULL && define(db, query, error);
        query_free(query);
    }
    catalog_free(&catalog);
    return ok;
}
