#include "export/csv.h"

#include "base/files.h"
#include "base/message.h"
#include "export/output.h"
#include "report/catalog.h"
#include "report/results.h"

static bool write_report(Db *db, const RunList *runs, const Query *query, Arguments *arguments,
                         Writer *writer, Error *error)
{
    SqlRequest request = {query->sql, query->path, arguments->items, query,
                          .keeps_writer_open = true};
    bool ok = true;

    array_each(run, runs) {
        arguments->items[0].value = INT_TEXT(run->run_id);
        request.run_label = runs->count > 1 ? run->label : NULL;
        ok = ok && results_write(db, &request, writer, error);
    }
    (ok ? writer_finish : writer_abandon)(writer);
    return ok;
}

static bool write_file(Db *db, const RunList *runs, const Query *query, const char *folder,
                       bool is_raw, Error *error)
{
    Arguments arguments = {0};
    OutputFile output = {.db = db};
    bool ok = true;

    if (report_bind(query, &(Words){0}, &arguments, error)) {
        char *path = xasprintf("%s/%s.csv", folder, query->name);

        status_show(path);
        ok = output_open(&output, path, error) &&
             write_report(db, runs, query, &arguments, &(Writer){output.file, FORMAT_CSV, is_raw},
                          error);
        ok = output_close(&output, ok, error);
        free(path);
    } else {
        say("left out: %s", error->message);
        *error = (Error){0};
    }
    free(arguments.items);
    return ok;
}

bool export_csv(Db *db, const RunList *runs, const Words *query_folders, const char *folder,
                bool is_raw, Error *error)
{
    Catalog catalog;
    bool ok = catalog_open(&catalog, CATALOG_REPORTS, query_folders, error) &&
              folder_make(folder, 0777, error) && db_guard_planner(db, error);

    array_each(entry, &catalog) {
        Query *query = ok ? catalog_read(entry, error) : NULL;

        ok = query != NULL &&
             (!query->is_per_run || write_file(db, runs, query, folder, is_raw, error));
        query_free(query);
    }
    catalog_free(&catalog);
    return ok;
}
