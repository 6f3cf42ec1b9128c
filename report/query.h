/* report/query.h: a named query, which is a SQL file under a YAML header. See
 * docs/guides/queries.md. */
#ifndef REPORT_QUERY_H
#define REPORT_QUERY_H

#include "base/arena.h"
#include "base/error.h"
#include "db/bind.h"

typedef struct {
    const char *name;
    const char *type; /* run, runs, integer, number, text or boolean */
    SqlType sql_type;
    const char *description;
    const char *default_value; /* null for NULL */
    bool is_required;
    Words choices;
    int line;
} QueryParam;

typedef struct {
    const char *name;
    const char *unit;  /* null if none is declared */
    const char *title; /* for the page, where the name would not do; may be null */
    const char *description;
    const char *link; /* the kind of thing that its values name, or null */
} QueryColumn;

typedef struct {
    const char *json; /* all of it, for the page */
    const char *type;
    const char *wrapper; /* the file of report/charts/ that its type uses */
    Words x, y;
    Words hidden; /* those of y that are drawn only on request */
    const char *series, *flag;
    const char *y_title;    /* may be null */
    const char *y_named_by; /* a column whose value is the name of what y holds; may be null */
    int line;               /* of the header */
} QueryChart;

/* Lines of a query that are another file's. */
typedef struct {
    const char *path;
    int first_line, end_line;
} QueryPart;

typedef struct Query {
    const char *name;
    const char *path;
    const char *sql; /* the whole file, header and all */
    const char *title;
    const char *description; /* of its rows */
    const char *caption;     /* what its chart tells; may be null */
    Words needs;
    int needs_line;
    ARRAY(QueryParam) params;
    ARRAY(QueryColumn) columns;
    QueryChart chart;
    bool is_per_run; /* it takes :run_id */
    bool is_built_in;
    ARRAY(QueryPart) parts;
    bool blames_only_parts; /* an error after its one part is put on that part's last line */
    ARRAY(struct Query *) findings; /* of `explain`, which owns them */
    Strings mistakes;               /* in the findings that had to be left out of it */
    Arena arena;
} Query;

/* Copies what it keeps. The error names the path and the line. */
Query *query_parse(const char *name, const char *path, const char *text, Error *error);

/* False if there is no such type of chart. */
bool query_set_chart_type(QueryChart *chart, const char *type);

/* Null if it has none of that name. */
const QueryParam *query_param(const Query *query, Span name);

/* Puts the file and the line before an error's message. `line` is of the SQL, or 0. */
void query_blame(const Query *query, int line, Error *error);

/* Whether a value is of the parameter's type and among its choices. */
bool query_param_accepts(const QueryParam *param, const char *value, Error *error);

/* Appends its SQL less the final semicolon, which may have comments after it. */
void query_add_subquery(Buffer *out, const Query *query);

void query_free(Query *query);

#endif
