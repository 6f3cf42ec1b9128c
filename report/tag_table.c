#include "report/tag_table.h"
#include "base/assets.h"

enum {
    NAME_COLUMN,
    IS_NUMERIC_COLUMN,
    RUN_COLUMN,
    VALUE_COLUMN,
};

bool tag_table_read(Db *db, const char *ids, TagTable *table, Error *error)
{
    table->rows =
        db_query(db, asset_text("report/tag_table.sql"), PARAMS({"ids", SQL_TEXT, ids}), error);
    for (int row = 0; row < PQntuples(table->rows); row++) {
        const char *name = db_text(table->rows, row, NAME_COLUMN);
        CellType type = db_int(table->rows, row, IS_NUMERIC_COLUMN) ? CELL_DECIMAL : CELL_TEXT;

        if (row == 0 || strcmp(name, array_last(&table->columns)->name) != 0)
            array_push(&table->columns, (Column){name, type, ""});

        int64_t cell[] = {db_int(table->rows, row, RUN_COLUMN), (int64_t)table->columns.count - 1};
        dict_add(&table->cells, DICT_KEY(cell), NULL);
    }
    return table->rows != NULL;
}

void tag_table_get(const TagTable *table, int32_t run_id, const char **values)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        int64_t cell[] = {run_id, (int64_t)i};
        int32_t number = dict_find(&table->cells, DICT_KEY(cell));

        values[i] = number ? db_text(table->rows, number - 1, VALUE_COLUMN) : NULL;
    }
}

void tag_table_free(TagTable *table)
{
    free(table->columns.items);
    PQclear(table->rows);
    dict_free(&table->cells);
}
