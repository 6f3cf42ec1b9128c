/* report/tag_table.h: the tags of some runs, as further columns of a report. */
#ifndef REPORT_TAG_TABLE_H
#define REPORT_TAG_TABLE_H

#include "base/dict.h"
#include "db/connection.h"
#include "report/writer.h"

/* Zeroed has no columns. */
typedef struct {
    ARRAY(Column) columns;
    PGresult *rows;
    Dict cells; /* of a run_id and a column, numbered as `rows` are */
} TagTable;

/* `ids` is an array of SQL, or null for all runs. */
bool tag_table_read(Db *db, const char *ids, TagTable *table, Error *error);

/* Sets a value for each column. The run 0 has the tags on which all agree. */
void tag_table_get(const TagTable *table, int32_t run_id, const char **values);

void tag_table_free(TagTable *table);

#endif
