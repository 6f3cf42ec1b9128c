/* What to ask of a server that Kepler records to. */
#include "parsers/kepler/kepler.h"

static char *select_all(int table)
{
    const TableShape *shape = &table_shapes[table];
    Buffer sql = {0};

    for (size_t i = 0; shape->types[i] != '\0'; i++)
        buffer_printf(&sql, "%s\"%s\"", i ? ", " : "SELECT ", shape->columns[i]);
    buffer_printf(&sql, " FROM \"%s\"", shape->name);
    if (table == TABLE_DATA)
        buffer_add(&sql, " WHERE md5 IN (SELECT wf_contents_id FROM workflow_exec)");
    return buffer_take(&sql);
}

static void *start(void)
{
    return provenance_new();
}

static void add_row(void *provenance, int table, const Span *values)
{
    provenance_add_row(provenance, (Table)table, values, 0);
}

static bool add_sources(void *rows, Folder *folder, Span name, const Site *site, Error *error)
{
    Provenance *provenance = rows;

    if (provenance->tables[TABLE_EXECUTION].count == 0)
        return fail(error, "it has no execution yet");
    kepler_add_sources(folder, provenance, name, site);
    return true;
}

const DatabaseForm kepler_database = {
    "Kepler's provenance", TABLE_COUNT,       select_all, start, add_row,
    add_sources,           provenance_release};
