#include "report/findings.h"

#include "base/assets.h"
#include "report/needs.h"
#include "report/results.h"

static int last_line(const Buffer *sql)
{
    int line = 1;

    for (size_t i = 0; i < sql->length; i++)
        line += sql->data[i] == '\n';
    return line;
}

static void add_finding(Buffer *sql, const Query *finding)
{
    buffer_add(sql, "SELECT ");
    sql_add_quoted(sql, '\'', finding->name);
    /* to_jsonb() holds the columns that a finding may leave out. */
    buffer_add(sql, ", cost_s::float8, message::text, to_jsonb(own) FROM (SELECT * FROM (");
    query_add_subquery(sql, finding);
    /* OFFSET keeps the planner from working out a column anew for each use of the row. */
    buffer_add(sql, ") AS written OFFSET 0) AS own WHERE TRUE");
    array_each(need, &finding->needs) {
        buffer_add(sql, " AND ");
        need_add_condition(sql, *need);
    }
    buffer_add_char(sql, '\n');
}

bool finding_check(const Query *finding, Error *error)
{
    array_each(param, &finding->params) {
        if (strcmp(param->name, "run_id") != 0)
            return fail(error, "%s:%d: a finding takes no parameter but run_id", finding->path,
                        param->line);
    }
    return true;
}

Query *findings_compose(Query *const *findings, size_t count, Error *error)
{
    Span whole = span_of(asset_text(EXPLAIN_PATH)), rest = whole;
    ARRAY(QueryPart) parts = {0};
    Buffer sql = {0};

    span_skip_past(&rest, "{{findings}}");
    buffer_add_bytes(&sql, whole.data, whole.length - rest.length - strlen("{{findings}}"));
    for (size_t i = 0; i < count; i++) {
        QueryPart part = {findings[i]->path};

        buffer_add(&sql, i > 0 ? "UNION ALL\n" : "");
        part.first_line = last_line(&sql);
        add_finding(&sql, findings[i]);
        part.end_line = last_line(&sql) - 1;
        array_push(&parts, part);
    }
    buffer_add_span(&sql, rest);

    Query *query = query_parse("explain", EXPLAIN_PATH, buffer_text(&sql), error);
    for (size_t i = 0; query != NULL && i < parts.count; i++) {
        parts.items[i].path = arena_copy(&query->arena, span_of(parts.items[i].path));
        array_push(&query->parts, parts.items[i]);
    }
    free(parts.items);
    buffer_free(&sql);
    return query;
}

/* A failure leaves the transaction as it was. If `suspect` is given, it takes all the blame. */
static PGresult *try_findings(Db *db, Query *const *findings, size_t count, const Param *arguments,
                              const Query *suspect, Error *error)
{
    Query *query = findings_compose(findings, count, error);
    PGresult *rows = NULL;
    Error ignored; /* the next statement meets it again */

    if (query != NULL && db_run(db, "SAVEPOINT findings", NULL, error)) {
        query->path = suspect ? suspect->path : query->path;
        query->blames_only_parts = suspect != NULL;
        rows = results_fetch_as_json(db, query, arguments, error);
        db_run(db, rows ? "RELEASE findings" : "ROLLBACK TO findings", NULL, &ignored);
    }
    query_free(query);
    return rows;
}

static bool works_alone(Db *db, Query *finding, const Param *arguments, Error *mistake)
{
    PGresult *rows = needs_check(db, finding, mistake)
                         ? try_findings(db, &finding, 1, arguments, finding, mistake)
                         : NULL;
    bool works = rows != NULL;

    PQclear(rows);
    return works;
}

PGresult *findings_run(Db *db, const Query *explain, const Param *arguments, Strings *mistakes,
                       Error *error)
{
    PGresult *rows =
        try_findings(db, explain->findings.items, explain->findings.count, arguments, NULL, error);
    ARRAY(Query *) working = {0};

    if (rows != NULL || strcmp(error->sqlstate, QUERY_CANCELED) == 0)
        return rows;
    array_each(finding, &explain->findings) {
        Error mistake;

        if ((*finding)->is_built_in || works_alone(db, *finding, arguments, &mistake))
            array_push(&working, *finding);
        else
            array_push(mistakes, error_as_line(&mistake));
    }
    if (working.count < explain->findings.count)
        rows = try_findings(db, working.items, working.count, arguments, NULL, error);
    free(working.items);
    return rows;
}
