#include "report/report.h"

#include "report/kept_rows.h"
#include "report/needs.h"
#include "report/results.h"

bool report_check_assignment(const Query *query, const char *assignment, Error *error)
{
    Span value = span_of(assignment), name;

    if (!span_split(&value, '=', &name))
        return fail_usage(error, "a parameter is given as NAME=VALUE, not as \"%s\"", assignment);

    const QueryParam *param = query_param(query, name);
    if (param != NULL && !span_equals(name, "run_id"))
        return query_param_accepts(param, value.data, error);
    (void)fail_usage(error, "%s has no parameter \"%.*s\"", query->name, SPAN_ARGS(name));
    if (span_equals(name, "run_id"))
        error_hint(error, "choose a run by its id with --run id:%s", value.data);
    else
        error_hint(error, "`runsilo report %s --help` lists those that it has", query->name);
    return false;
}

const char *report_assigned_value(const Words *assignments, const char *name)
{
    const char *last = NULL;

    array_each(assignment, assignments) {
        Span rest = span_of(*assignment);
        if (span_skip(&rest, name) && span_skip(&rest, "="))
            last = rest.data;
    }
    return last;
}

bool report_bind(const Query *query, const Words *assignments, Arguments *arguments, Error *error)
{
    array_each(assignment, assignments) {
        if (!report_check_assignment(query, *assignment, error))
            return false;
    }
    array_push(arguments, (Param){"run_id", SQL_INTEGER, NO_RUN});
    array_each(param, &query->params) {
        const char *value = report_assigned_value(assignments, param->name);

        if (strcmp(param->name, "run_id") == 0)
            continue;
        if (value == NULL && param->is_required)
            return fail_usage(error, "%s needs -p %s=VALUE", query->name, param->name);
        array_push(arguments,
                   (Param){param->name, param->sql_type, value ? value : param->default_value});
    }
    array_push(arguments, (Param){0});
    return true;
}

bool report_choose_runs(Db *db, const Words *selectors, RunList *runs, Error *error)
{
    if (!runs_select(db, selectors, runs, error))
        return false;
    if (runs->count == 0) {
        error_set(error, "no run is stored yet");
        error->is_not_found = true;
        error_hint(error, "start with `runsilo load PATH`");
        return false;
    }
    if (selectors->count == 0 && runs->count > 1) {
        (void)fail_usage(error, "%zu runs are stored, so say which with --run", runs->count);
        error_hint(
            error,
            "for example --run '%s', or --run '*' for all of yours; `runsilo runs` lists them",
            array_last(runs)->label);
        return false;
    }
    return true;
}

bool report_resolve_groups(Db *db, const Query *query, const Words *selectors, Arguments *arguments,
                           Strings *groups, Error *error)
{
    bool ok = true;

    if (!query->is_per_run && selectors->count > 0 && query_param(query, span_of("runs")) == NULL)
        return fail_usage(error, "%s is about no single run, and takes no --run", query->name);
    for (Param *argument = arguments->items; ok && argument->name != NULL; argument++) {
        const QueryParam *param = query_param(query, span_of(argument->name));
        Words own = {&argument->value, argument->value != NULL && *argument->value != '\0'};
        RunList runs = {0};

        if (param == NULL || strcmp(param->type, "runs") != 0)
            continue;
        if (!query->is_per_run && selectors->count > 0 && strcmp(param->name, "runs") == 0)
            own = *selectors;
        if (own.count > 0 && (ok = runs_select(db, &own, &runs, error))) {
            array_push(groups, runs_as_array(&runs));
            argument->value = *array_last(groups);
        }
        runs_free(&runs);
    }
    return ok;
}

PGresult *report_fetch(Db *db, const Query *query, int32_t run_id, const Words *assignments,
                       Error *error)
{
    Arguments arguments = {0};
    Strings groups = {0};
    PGresult *rows = NULL;
    char *kept_sql = NULL;

    if (report_bind(query, assignments, &arguments, error) &&
        report_resolve_groups(db, query, &(Words){0}, &arguments, &groups, error) &&
        kept_rows_sql(db, query, run_id, arguments.items, &kept_sql, error)) {
        SqlRequest request = {kept_sql ? kept_sql : query->sql, query->path, arguments.items,
                              query};

        arguments.items[0].value = INT_TEXT(run_id);
        rows = results_fetch(db, &request, error);
    }
    free(kept_sql);
    strings_free(&groups);
    free(arguments.items);
    return rows;
}

static bool write_for_run(Db *db, SqlRequest request, Writer *writer, Error *error)
{
    char *kept_sql;
    bool ok = kept_rows_sql(db, request.query, request.run_id, request.params, &kept_sql, error);

    request.sql = kept_sql ? kept_sql : request.sql;
    ok = ok && results_write(db, &request, writer, error);
    free(kept_sql);
    return ok;
}

static bool write_for_runs(Db *db, SqlRequest *request, const Words *selectors, Param *run_id,
                           Writer *writer, Error *error)
{
    RunList runs = {0};
    char id_text[24];
    bool ok = report_choose_runs(db, selectors, &runs, error) && db_guard_planner(db, error);

    TagTable tags = {0};

    if (ok && writer->with_tags) {
        char *ids = runs_as_array(&runs);

        ok = tag_table_read(db, ids, &tags, error);
        request->tags = &tags;
        free(ids);
    }
    array_each(run, &runs) {
        request->run_id = run->run_id;
        run_id->value = int_text(id_text, run->run_id);
        request->run_label = runs.count > 1 ? run->label : NULL;
        ok = ok && needs_say_missing(db, request->query, run, error) &&
             write_for_run(db, *request, writer, error);
    }
    run_id->value = NO_RUN;
    request->tags = NULL;
    tag_table_free(&tags);
    runs_free(&runs);
    return ok;
}

/* A row with no run_id is of all the runs, and has the tags on which they agree. */
static bool write_across_runs(Db *db, SqlRequest *request, const Strings *groups, Writer *writer,
                              Error *error)
{
    TagTable tags = {0};
    bool ok = !writer->with_tags ||
              tag_table_read(db, groups->count ? *array_last(groups) : NULL, &tags, error);

    request->tags = &tags;
    ok = ok && results_write(db, request, writer, error);
    request->tags = NULL;
    tag_table_free(&tags);
    return ok;
}

bool report_write(Db *db, const Query *query, const Words *selectors, Arguments *arguments,
                  Writer *writer, Error *error)
{
    SqlRequest request = {query->sql, query->path, arguments->items, query,
                          .keeps_writer_open = true};
    Strings groups = {0};
    bool ok = db_begin(db, DB_READ, error) && needs_check(db, query, error) &&
              report_resolve_groups(db, query, selectors, arguments, &groups, error) &&
              (query->is_per_run
                   ? write_for_runs(db, &request, selectors, arguments->items, writer, error)
                   : write_across_runs(db, &request, &groups, writer, error));

    /* The snapshot ends first, since a table may sit in a pager for hours. */
    ok = db_end(db, ok, error);
    strings_free(&groups);
    if (!ok)
        writer_abandon(writer);
    else if (!writer->keeps_rows)
        writer_finish(writer);
    return ok;
}

bool report_add_rows(Db *db, const ReportRequest *request, Format format, Buffer *out, Error *error)
{
    char *text = NULL;
    size_t length = 0;
    Writer writer = {.out = open_memstream(&text, &length), .format = format};
    Arguments arguments = {0};

    if (writer.out == NULL)
        return fail_errno(error, "cannot hold the rows");

    bool ok = report_bind(request->query, &request->assignments, &arguments, error) &&
              report_write(db, request->query, &request->selectors, &arguments, &writer, error);
    fclose(writer.out);
    buffer_add_bytes(out, text, length);
    free(text);
    free(arguments.items);
    return ok;
}
