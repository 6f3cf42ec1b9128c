#include "db/install.h"

#include "base/assets.h"
#include "db/definitions.h"

/* New objects go into the first schema, and no temporary table can stand in for one of ours. */
static bool use_private_schema(Db *db, Error *error)
{
    PGresult *schema = db_query(db, asset_text("db/private_schema.sql"), NULL, error);
    bool ok = schema != NULL &&
              db_run(db, "SELECT set_config('search_path', :schema || ', public, pg_temp', TRUE)",
                     PARAMS({"schema", SQL_TEXT, db_text(schema, 0, 0)}), error);

    PQclear(schema);
    return ok;
}

bool install_prepare(Db *db, Error *error)
{
    return db_run(db, asset_text("db/prepare_schemas.sql"), NULL, error);
}

bool install_withdraw(Db *db, Error *error)
{
    return use_private_schema(db, error) &&
           db_run_each(db, asset_text("db/installer.sql"), error) &&
           db_run(db,
                  "UPDATE warehouse SET retired_objects = drop_unused(retired_objects || objects),"
                  " objects = '{}'",
                  NULL, error);
}

static bool is_among(const Words *names, const char *name)
{
    array_each(listed, names) {
        if (strcmp(*listed, name) == 0)
            return true;
    }
    return false;
}

static bool define(Db *db, const Definition *definition, Error *error)
{
    const Module *module = definition->module;
    bool is_public = is_among(&module->public, definition->name);

    return db_run(
        db,
        "SELECT define_object(:kind, coalesce(:schema, current_schema)::name, :name::name, :rest,"
        " :documentation, :is_guarded)",
        PARAMS(
            {"kind", SQL_TEXT, definition->kind},
            {"schema", SQL_TEXT, is_public ? "public" : definition->schema},
            {"name", SQL_TEXT, definition->name}, {"rest", SQL_TEXT, definition->rest},
            {"documentation", SQL_TEXT, definition->documentation},
            {"is_guarded", SQL_BOOLEAN, is_among(&module->guarded, definition->name) ? "t" : "f"}),
        error);
}

bool install_modules(Db *db, InstallMore *more, Error *error)
{
    if (!use_private_schema(db, error))
        return false;
    array_each(definition, definitions_in_order()) {
        if (!define(db, definition, error)) {
            error_context(error, "%s: %s", definition->module->path, definition->name);
            return false;
        }
    }
    return db_run(db, "SELECT prepare_for_citus() WHERE is_distributed()", NULL, error) &&
           more(db, error) && db_run_each(db, asset_text("db/finish_install.sql"), error);
}
