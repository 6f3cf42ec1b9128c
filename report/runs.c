#include "report/runs.h"

#include <fnmatch.h>

#include "base/assets.h"
#include "base/suggest.h"

enum {
    ID_COLUMN,
    NAME_COLUMN,
    FULL_NAME_COLUMN,
    IS_OWN_COLUMN,
};

typedef struct {
    Db *db;
    PGresult *stored; /* by id */
    int count;
    bool *is_matched; /* by the current selector */
    bool *is_listed;
} Search;

static const char *label_of(const Search *search, int row)
{
    bool is_own = db_int(search->stored, row, IS_OWN_COLUMN);
    return db_text(search->stored, row, is_own ? NAME_COLUMN : FULL_NAME_COLUMN);
}

static int match_id(Search *search, int64_t run_id)
{
    int low = 0, high = search->count;

    while (low < high) {
        int middle = low + (high - low) / 2;
        if (db_int(search->stored, middle, ID_COLUMN) < run_id)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == search->count || db_int(search->stored, low, ID_COLUMN) != run_id)
        return 0;
    search->is_matched[low] = true;
    return 1;
}

/* -1 on failure. */
static int match_tag(Search *search, const char *pair, Error *error)
{
    const char *equals = strchr(pair, '=');
    int matches = 0;

    if (equals == NULL) {
        (void)fail_usage(error, "runs are chosen by tag:KEY=VALUE, not by \"tag:%s\"", pair);
        return -1;
    }

    char *key = xstrndup(pair, (size_t)(equals - pair));
    PGresult *tagged =
        db_query(search->db, asset_text("report/runs_with_tag.sql"),
                 PARAMS({"key", SQL_TEXT, key}, {"value", SQL_TEXT, equals + 1}), error);
    free(key);
    if (tagged == NULL)
        return -1;
    for (int row = 0; row < PQntuples(tagged); row++)
        matches += match_id(search, db_int(tagged, row, 0));
    PQclear(tagged);
    return matches;
}

static int match_column(Search *search, const char *pattern, int column, bool own_only,
                        bool as_glob)
{
    int matches = 0;

    for (int row = 0; row < search->count; row++) {
        const char *name = db_text(search->stored, row, column);

        search->is_matched[row] =
            (!own_only || db_int(search->stored, row, IS_OWN_COLUMN)) &&
            (as_glob ? fnmatch(pattern, name, 0) : strcmp(pattern, name)) == 0;
        matches += search->is_matched[row];
    }
    return matches;
}

/* A name may itself hold a colon or a bracket, so it is tried as it stands before as a glob. */
static int match_name(Search *search, const char *selector, Error *error)
{
    int matches = match_column(search, selector, NAME_COLUMN, true, false);

    if (matches == 0)
        matches = match_column(search, selector, FULL_NAME_COLUMN, false, false);
    if (matches == 0)
        matches = match_column(search, selector, NAME_COLUMN, true, true);
    if (matches == 0 && (matches = match_column(search, selector, NAME_COLUMN, false, false)) > 1) {
        error_set(error, "%d other users have a run named \"%s\"", matches, selector);
        error->is_not_found = true;
        error_hint(error, "say OWNER:%s, or '*:%s' for all of them", selector, selector);
        return -1;
    }
    if (matches == 0)
        matches = match_column(search, selector, NAME_COLUMN, false, true);
    if (matches == 0 && strchr(selector, ':') != NULL)
        matches = match_column(search, selector, FULL_NAME_COLUMN, false, true);
    if (matches == 0 && !span_ends_with(span_of(selector), "/*")) {
        char *below = xasprintf("%s/*", selector);

        matches = match_name(search, below, error);
        free(below);
    }
    return matches;
}

static bool fail_to_match(const Search *search, const char *selector, Error *error)
{
    Strings labels = {0};

    for (int row = 0; row < search->count; row++)
        array_push(&labels, xstrdup(label_of(search, row)));
    error_set(error, "no run matches \"%s\"", selector);
    error->is_not_found = true;
    if (!suggest_nearest(error, selector, &labels))
        error_hint(error, search->count ? "`runsilo runs` lists them"
                                        : "none is stored yet: start with `runsilo load PATH`");
    strings_free(&labels);
    return false;
}

static bool match(Search *search, const char *selector, Error *error)
{
    Span rest = span_of(selector);
    int64_t run_id;
    int matches;

    if (span_skip(&rest, "id:") && span_to_int(rest, &run_id))
        matches = match_id(search, run_id);
    else if (span_starts_with(span_of(selector), "tag:"))
        matches = match_tag(search, selector + strlen("tag:"), error);
    else
        matches = match_name(search, selector, error);
    return matches == 0 ? fail_to_match(search, selector, error) : matches > 0;
}

static void list_matches(Search *search, bool all, RunList *runs)
{
    for (int row = 0; row < search->count; row++) {
        if ((all || search->is_matched[row]) && !search->is_listed[row]) {
            RunRef run = {(int32_t)db_int(search->stored, row, ID_COLUMN),
                          xstrdup(label_of(search, row)),
                          db_int(search->stored, row, IS_OWN_COLUMN)};
            array_push(runs, run);
            search->is_listed[row] = true;
        }
        search->is_matched[row] = false;
    }
}

bool runs_select(Db *db, const Words *selectors, RunList *runs, Error *error)
{
    Search search = {db, db_query(db,
                                  "SELECT run_id, name, owner || ':' || name, owner = session_user"
                                  " FROM run ORDER BY run_id",
                                  NULL, error)};
    bool ok = true;

    if (search.stored == NULL)
        return false;
    search.count = PQntuples(search.stored);
    search.is_matched = xcalloc((size_t)search.count, sizeof(bool));
    search.is_listed = xcalloc((size_t)search.count, sizeof(bool));
    if (selectors->count == 0)
        list_matches(&search, true, runs);
    array_each(selector, selectors) {
        if (ok && (ok = match(&search, *selector, error)))
            list_matches(&search, false, runs);
    }
    free(search.is_matched);
    free(search.is_listed);
    PQclear(search.stored);
    return ok;
}

char *runs_as_array(const RunList *runs)
{
    Buffer ids = {0};

    buffer_add_char(&ids, '{');
    array_each(run, runs)
        buffer_printf(&ids, "%s%d", run == runs->items ? "" : ",", run->run_id);
    buffer_add_char(&ids, '}');
    return buffer_take(&ids);
}

void runs_free(RunList *runs)
{
    array_each(run, runs)
        free(run->label);
    free(runs->items);
    *runs = (RunList){0};
}
