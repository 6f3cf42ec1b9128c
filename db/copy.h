/* db/copy.h: rows into tables through binary COPY. */
#ifndef DB_COPY_H
#define DB_COPY_H

#include <endian.h>

#include "db/connection.h"

/* Rows that wait for a table. Set `target`, which several may share, and zero the rest. */
typedef struct {
    const char *target; /* "table (column, ...)" */
    Buffer rows;
} CopyTable;

/* A connection carries one COPY at a time, so this ends and starts them as the table changes. */
typedef struct {
    Db *db;
    const char *open; /* the target of the COPY under way */
    bool is_text;     /* its rows are in COPY's text format, and not the binary one */
} CopyStream;

/* Sends a table's rows. It returns before the server has stored them. */
bool copy_send(CopyStream *stream, CopyTable *table, Error *error);

/* Waits until all that was sent is stored. With `ok` false, gives it up instead. */
bool copy_finish(CopyStream *stream, bool ok, Error *error);

/* A row is copy_row() and then as many fields as it says. */

static inline void copy_row(CopyTable *table, uint16_t fields)
{
    uint16_t count = htobe16(fields);
    buffer_add_bytes(&table->rows, &count, sizeof(count));
}

static inline void copy_length(CopyTable *table, int32_t length)
{
    uint32_t bytes = htobe32((uint32_t)length);
    buffer_add_bytes(&table->rows, &bytes, sizeof(bytes));
}

static inline void copy_null(CopyTable *table)
{
    copy_length(table, -1);
}

/* For text and for an enum. */
static inline void copy_bytes(CopyTable *table, Span bytes)
{
    copy_length(table, (int32_t)bytes.length);
    buffer_add_span(&table->rows, bytes);
}

static inline void copy_integer(CopyTable *table, int32_t value)
{
    uint32_t bytes = htobe32((uint32_t)value);
    copy_bytes(table, (Span){(const char *)&bytes, sizeof(bytes)});
}

static inline void copy_bigint(CopyTable *table, int64_t value)
{
    uint64_t bytes = htobe64((uint64_t)value);
    copy_bytes(table, (Span){(const char *)&bytes, sizeof(bytes)});
}

static inline void copy_double(CopyTable *table, double value)
{
    int64_t bits;

    memcpy(&bits, &value, sizeof(bits));
    copy_bigint(table, bits);
}

static inline void copy_jsonb(CopyTable *table, Span json)
{
    copy_length(table, (int32_t)json.length + 1);
    buffer_add_char(&table->rows, 1); /* the version of jsonb's wire format */
    buffer_add_span(&table->rows, json);
}

#endif
