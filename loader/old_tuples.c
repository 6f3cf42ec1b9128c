#include "loader/old_tuples.h"

#include "db/migrate.h"

static const Asset *next_due(const OldTuples *tuples, const Asset *previous)
{
    const Asset *file = previous;

    while (tuples->format > 0 && (file = migration_after(tuples->format, file)) != NULL) {
        if (span_ends_with(span_of(file->path), ".tuples.sql"))
            return file;
    }
    return NULL;
}

bool old_tuples_begin(Db *db, const OldTuples *tuples, Error *error)
{
    if (next_due(tuples, NULL) == NULL)
        return true;

    Buffer sql = {0};
    buffer_printf(&sql,
                  "CREATE TEMPORARY TABLE event (LIKE public.event);"
                  "CREATE TEMPORARY TABLE ident (LIKE public.ident);"
                  "CREATE TEMPORARY TABLE run AS SELECT %d AS run_id, 0 AS events, text ",
                  tuples->run_id);
    sql_add_quoted(&sql, '\'', tuples->system);
    buffer_add(&sql, " AS system");

    bool ok = db_run(db, buffer_text(&sql), NULL, error);
    buffer_free(&sql);
    return ok;
}

bool old_tuples_end(Db *db, OldTuples *tuples, Error *error)
{
    const Asset *file = next_due(tuples, NULL);

    if (file == NULL)
        return true;
    for (; file != NULL; file = next_due(tuples, file)) {
        if (!db_run_each(db, file->text, error))
            return false;
    }
    return db_ask(db, "SELECT events FROM pg_temp.run", NULL, &tuples->added_events, error) &&
           db_run_each(db,
                       "INSERT INTO public.event SELECT * FROM pg_temp.event ORDER BY kind, id;"
                       "INSERT INTO public.ident SELECT * FROM pg_temp.ident ORDER BY id;"
                       "DROP TABLE pg_temp.event, pg_temp.ident, pg_temp.run",
                       error);
}
