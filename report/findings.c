#include "report/findings.h"

#include "base/assets.h"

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
    /* to_jsonb() reads the columns that a finding may leave out. */
    buffer_add(sql, ", cost_s::float8, message::text, to_jsonb(own) ->> 'next_step',"
                    " to_jsonb(own) ->> 'report', coalesce(to_jsonb(own) ->> 'cause', 'other'),"
                    " to_jsonb(own) @> '{\"comes_first\": true}' FROM (SELECT * FROM (");
    query_add_subquery(sql, finding);
    /* OFFSET keeps the planner from working out a column anew for each use of the row. */
    buffer_add(sql, ") AS written OFFSET 0) AS own WHERE TRUE");
    array_each(entity, &finding->needs) {
        buffer_add(sql, " AND (SELECT has_entity(:run_id, ");
        sql_add_quoted(sql, '\'', *entity);
        buffer_add(sql, "))");
    }
    buffer_add_char(sql, '\n');
}

Query *findings_compose(Query *const *findings, size_t count, Error *error)
{
    Span whole = span_of(asset_text(EXPLAIN_PATH)), rest = whole;
    ARRAY(QueryPart) parts = {0};
    Buffer sql = {0};
    bool ok = true;

    span_skip_past(&rest, "{{findings}}");
    buffer_add_bytes(&sql, whole.data, whole.length - rest.length - strlen("{{findings}}"));
    for (size_t i = 0; i < count; i++) {
        QueryPart part = {findings[i]->path};

        array_each(param, &findings[i]->params) {
            if (strcmp(param->name, "run_id") != 0)
                ok = fail(error, "%s: a finding takes no parameter but run_id", part.path);
        }
        buffer_add(&sql, i > 0 ? "UNION ALL\n" : "");
        part.first_line = last_line(&sql);
        add_finding(&sql, findings[i]);
        part.end_line = last_line(&sql);
        array_push(&parts, part);
    }
    buffer_add_span(&sql, rest);

    Query *query = ok ? query_parse("explain", EXPLAIN_PATH, buffer_text(&sql), error) : NULL;
    for (size_t i = 0; query != NULL && i < parts.count; i++) {
        parts.items[i].path = arena_copy(&query->arena, span_of(parts.items[i].path));
        array_push(&query->parts, parts.items[i]);
    }
    free(parts.items);
    buffer_free(&sql);
    return query;
}
