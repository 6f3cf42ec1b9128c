#include "export/wfformat.h"
#include "base/assets.h"

bool export_wfformat(Db *db, const RunList *runs, FILE *out, Error *error)
{
    if (runs->count > 1)
        return fail_usage(error, "a WfFormat instance holds one run, and %zu match", runs->count);

    PGresult *result =
        db_guard_planner(db, error)
            ? db_query(db, asset_text("export/wfformat.sql"),
                       PARAMS({"run_id", SQL_INTEGER, INT_TEXT(runs->items[0].run_id)}), error)
            : NULL;
    bool ok = result != NULL && (PQntuples(result) > 0 ||
                                 fail(error, "%s has no tasks to export", runs->items[0].label));

    if (ok)
        fprintf(out, "%s\n", db_text(result, 0, 0));
    PQclear(result);
    return ok;
}
