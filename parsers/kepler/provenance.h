/*
 * parsers/kepler/provenance.h: the parts of a Kepler provenance database that runsilo uses, held in
 * memory, whether they came from a dump or from a server.
 */
#ifndef PARSERS_KEPLER_PROVENANCE_H
#define PARSERS_KEPLER_PROVENANCE_H

#include "base/dict.h"
#include "parsers/api/tuple.h"

typedef enum {
    TABLE_WORKFLOW,
    TABLE_EXECUTION,
    TABLE_ENTITY,
    TABLE_ACTOR,
    TABLE_DIRECTOR,
    TABLE_PORT,
    TABLE_PARAMETER,
    TABLE_PARAMETER_USE,
    TABLE_ERROR,
    TABLE_DATA,
    TABLE_FIRING,
    TABLE_TOKEN,
    TABLE_COUNT,
} Table;

/* A row's cells are in the order of its table's columns. The first is its key. */
enum {
    KEY,
    ONLY_VALUE
};
enum {
    EXECUTION_WORKFLOW = 1,
    EXECUTION_START,
    EXECUTION_END,
    EXECUTION_TYPE,
    EXECUTION_HOST,
    EXECUTION_MODEL
};
enum {
    ENTITY_WORKFLOW = 1,
    ENTITY_NAME
};
enum {
    ERROR_ENTITY = 1,
    ERROR_MESSAGE
};
enum {
    FIRING_EXECUTION = 1,
    FIRING_ACTOR,
    FIRING_START,
    FIRING_END,
    FIRING_ORDINAL
};
enum {
    TOKEN_FIRING = 1,
    TOKEN_PORT,
    TOKEN_TIME,
    TOKEN_CHANNEL,
    TOKEN_WRITE,
    TOKEN_EXECUTION
};

#define MOST_CELLS 7

typedef struct {
    const char *name;
    const char *types; /* i an integer, t a time, s a text; in capitals if it may be null */
    const char *columns[MOST_CELLS];
} TableShape;

extern const TableShape table_shapes[TABLE_COUNT];

/* TABLE_COUNT if it is none of those. Letter case does not count. */
Table table_named(Span name);

typedef struct {
    int64_t cells[MOST_CELLS]; /* NONE for null. A time is as a clock in UTC would mean it. */
    int32_t line;
} Row;

typedef struct {
    int32_t line;
    char *reason;
} BadRow;

typedef struct {
    ARRAY(Row) tables[TABLE_COUNT];
    Dict texts;
    ARRAY(BadRow) bad_rows;
    bool is_cut;
    int users; /* the sources that share it */
} Provenance;

/* The caller is its first user. */
Provenance *provenance_new(void);

/* `values` are in the order of the shape's columns. One whose `data` is null is null. */
void provenance_add_row(Provenance *provenance, Table table, const Span *values, int32_t line);

void provenance_add_bad_row(Provenance *provenance, int32_t line, const char *format, ...)
    PRINTF_LIKE(3, 4);

/*
 * Once all are added. It sorts tables by key, but firings and tokens by execution first, and gives
 * each token its execution and the ordinal of its firing among the actor's.
 */
void provenance_index(Provenance *provenance);

typedef struct {
    const Row *items;
    size_t count;
} Rows;

/* Those with a key, or for firings and tokens, those of an execution. */
Rows provenance_rows(const Provenance *provenance, Table table, int64_t key);

/* A cell of the first such row, or NONE. */
int64_t provenance_cell(const Provenance *provenance, Table table, int64_t key, int cell);

/* What a text cell holds. */
Span provenance_text(const Provenance *provenance, int64_t cell);

/* For Source.free_details. The last user frees it. */
void provenance_release(void *shared);

#endif
