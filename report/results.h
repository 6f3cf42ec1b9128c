/* report/results.h: streams the rows of SQL into a writer, without holding them all. */
#ifndef REPORT_RESULTS_H
#define REPORT_RESULTS_H

#include "base/json_writer.h"
#include "db/connection.h"
#include "report/query.h"
#include "report/tag_table.h"
#include "report/writer.h"

typedef struct {
    const char *sql;
    const char *path;       /* names the SQL in errors; may be null */
    const Param *params;    /* if null, the SQL may be several statements */
    const Query *query;     /* gives the columns' units; may be null */
    const char *run_label;  /* if set, the value of a leading column "run" */
    const TagTable *tags;   /* if set, columns after the rest */
    int32_t run_id;         /* whose tags those are, unless a row has a run_id of its own */
    bool keeps_writer_open; /* more rows of the same shape follow, and the caller finishes it */
} SqlRequest;

/* All the rows of one statement with parameters. The caller frees them with PQclear(). */
PGresult *results_fetch(Db *db, const SqlRequest *request, Error *error);

/* The same for a query, as one value: a JSON list of its rows. */
PGresult *results_fetch_as_json(Db *db, const Query *query, const Param *params, Error *error);

/* Adds rows that are at hand, and first their columns if the writer has none. */
void results_add(const SqlRequest *request, const PGresult *result, Writer *writer);

/* Writes the member "columns": the name of each, and its kind, which is number, time or text. */
void results_put_columns(JsonWriter *json, const PGresult *result);

/* A statement that returns no rows is acknowledged on standard error. */
bool results_write(Db *db, const SqlRequest *request, Writer *writer, Error *error);

#endif
