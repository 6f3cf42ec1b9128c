#include "parsers/kepler/provenance.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/date.h"

const TableShape table_shapes[TABLE_COUNT] = {
    {"workflow", "iS", {"id", "name"}},
    {"workflow_exec",
     "iitTSSS",
     {"id", "wf_id", "start_time", "end_time", "type", "host_id", "wf_contents_id"}},
    {"entity", "iiS", {"id", "wf_id", "name"}},
    {"actor", "iS", {"id", "class"}},
    {"director", "iS", {"id", "class"}},
    {"port", "ii", {"id", "direction"}},
    {"parameter", "iS", {"id", "value"}},
    {"parameter_exec", "ii", {"wf_exec_id", "parameter_id"}},
    {"error", "iIS", {"exec_id", "entity_id", "message"}},
    {"data", "sS", {"md5", "contents"}},
    {"actor_fire", "iiitT", {"id", "wf_exec_id", "actor_id", "start_time", "end_time"}},
    {"port_event", "iIitii", {"id", "fire_id", "port_id", "time", "channel", "write_event_id"}},
};

Provenance *provenance_new(void)
{
    Provenance *provenance = xcalloc(1, sizeof(*provenance));

    provenance->users = 1;
    return provenance;
}

Table table_named(Span name)
{
    Table table = 0;

    while (table < TABLE_COUNT && !span_equals_nocase(name, table_shapes[table].name))
        table++;
    return table;
}

void provenance_add_bad_row(Provenance *provenance, int32_t line, const char *format, ...)
{
    char reason[256];
    va_list args;

    va_start(args, format);
    vsnprintf(reason, sizeof(reason), format, args);
    va_end(args);
    array_push(&provenance->bad_rows, (BadRow){line, xstrdup(reason)});
}

static bool read_cell(Provenance *provenance, char type, Span value, int64_t *cell)
{
    Date date;

    *cell = NONE;
    if (value.data == NULL)
        return type < 'a';
    if (type == 's' || type == 'S') {
        *cell = dict_add(&provenance->texts, value, NULL);
        return true;
    }
    value = span_trim(value);
    if (type == 'i' || type == 'I')
        return span_to_int(value, cell);
    /* An end that has not come yet is written as some time around 1970, or as zeros. */
    if (type == 'T' && (span_starts_with(value, "0000-") || span_starts_with(value, "1969-")))
        return true;
    return date_take(&value, &date) && span_is_empty(value) && date_local_ns(&date, cell);
}

/* The table also holds users' files, which are of no use here. */
static bool may_be_model(Span contents)
{
    if (!span_skip(&contents, "\\x"))
        span_skip(&contents, "0x");
    contents.length = contents.length < 8 ? contents.length : 8;
    return span_starts_with(contents, "<?xml") || span_equals_nocase(contents, "3c3f786d") ||
           span_equals(contents, "33633366") || span_equals(contents, "33433346");
}

void provenance_add_row(Provenance *provenance, Table table, const Span *values, int32_t line)
{
    const TableShape *shape = &table_shapes[table];
    Row row = {.line = line};

    if (table == TABLE_DATA && !may_be_model(values[ONLY_VALUE]))
        return;
    for (size_t i = 0; shape->types[i] != '\0'; i++) {
        if (!read_cell(provenance, shape->types[i], values[i], &row.cells[i])) {
            provenance_add_bad_row(provenance, line, "%s.%s is not %s", shape->name,
                                   shape->columns[i],
                                   values[i].data == NULL          ? "given"
                                   : strchr("iI", shape->types[i]) ? "an integer"
                                                                   : "a date and time");
            return;
        }
    }
    array_push(&provenance->tables[table], row);
}

static int compare_rows(const void *a, const void *b, void *cells)
{
    const Row *x = a, *y = b;

    for (const int *cell = cells; *cell >= 0; cell++) {
        if (x->cells[*cell] != y->cells[*cell])
            return COMPARE(x->cells[*cell], y->cells[*cell]);
    }
    return COMPARE(x->line, y->line);
}

static void sort(Provenance *provenance, Table table, int *cells)
{
    if (provenance->tables[table].count > 0)
        qsort_r(provenance->tables[table].items, provenance->tables[table].count, sizeof(Row),
                compare_rows, cells);
}

static Rows rows_with(const Provenance *provenance, Table table, int cell, int64_t key)
{
    const Row *rows = provenance->tables[table].items;
    size_t count = provenance->tables[table].count, low = 0, high = count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (rows[middle].cells[cell] < key)
            low = middle + 1;
        else
            high = middle;
    }
    while (high < count && rows[high].cells[cell] == key)
        high++;
    return (Rows){high > low ? rows + low : NULL, high - low};
}

Rows provenance_rows(const Provenance *provenance, Table table, int64_t key)
{
    return rows_with(provenance, table,
                     table == TABLE_FIRING  ? FIRING_EXECUTION
                     : table == TABLE_TOKEN ? TOKEN_EXECUTION
                                            : KEY,
                     key);
}

int64_t provenance_cell(const Provenance *provenance, Table table, int64_t key, int cell)
{
    Rows rows = provenance_rows(provenance, table, key);
    return rows.count > 0 ? rows.items->cells[cell] : NONE;
}

Span provenance_text(const Provenance *provenance, int64_t cell)
{
    return cell == NONE ? (Span){0} : dict_key(&provenance->texts, (int32_t)cell);
}

/* For a token whose firing is missing: the latest execution of its workflow that had begun. */
static int64_t execution_around(const Provenance *provenance, const Row *token)
{
    int64_t workflow =
        provenance_cell(provenance, TABLE_ENTITY, token->cells[TOKEN_PORT], ENTITY_WORKFLOW);
    int64_t found = NONE;

    array_each(execution, &provenance->tables[TABLE_EXECUTION]) {
        if (execution->cells[EXECUTION_WORKFLOW] == workflow &&
            execution->cells[EXECUTION_START] <= token->cells[TOKEN_TIME])
            found = execution->cells[KEY];
    }
    return found;
}

static void check_execution(Provenance *provenance, Table table, const Row *row, int cell)
{
    if (provenance_rows(provenance, TABLE_EXECUTION, row->cells[cell]).count == 0)
        provenance_add_bad_row(provenance, row->line, "%s %" PRId64 " is of no known execution",
                               table_shapes[table].name, row->cells[KEY]);
}

void provenance_index(Provenance *provenance)
{
    const Row *before = NULL;

    /* A firing gets its id when it starts, and ids do not go back with the clocks. */
    sort(provenance, TABLE_FIRING, (int[]){FIRING_EXECUTION, FIRING_ACTOR, KEY, -1});
    array_each(firing, &provenance->tables[TABLE_FIRING]) {
        bool follows = before &&
                       before->cells[FIRING_EXECUTION] == firing->cells[FIRING_EXECUTION] &&
                       before->cells[FIRING_ACTOR] == firing->cells[FIRING_ACTOR];

        firing->cells[FIRING_ORDINAL] = follows ? before->cells[FIRING_ORDINAL] + 1 : 1;
        before = firing;
    }
    for (Table table = 0; table < TABLE_TOKEN; table++)
        sort(provenance, table, (int[]){KEY, -1});
    array_each(firing, &provenance->tables[TABLE_FIRING])
        check_execution(provenance, TABLE_FIRING, firing, FIRING_EXECUTION);
    array_each(token, &provenance->tables[TABLE_TOKEN]) {
        const Row *firing =
            rows_with(provenance, TABLE_FIRING, KEY, token->cells[TOKEN_FIRING]).items;

        token->cells[TOKEN_FIRING] = firing ? firing->cells[FIRING_ORDINAL] : NONE;
        token->cells[TOKEN_EXECUTION] =
            firing ? firing->cells[FIRING_EXECUTION] : execution_around(provenance, token);
        check_execution(provenance, TABLE_TOKEN, token, TOKEN_EXECUTION);
    }
    sort(provenance, TABLE_FIRING, (int[]){FIRING_EXECUTION, KEY, -1});
    sort(provenance, TABLE_TOKEN, (int[]){TOKEN_EXECUTION, KEY, -1});
}

void provenance_release(void *shared)
{
    Provenance *provenance = shared;

    if (--provenance->users > 0)
        return;
    for (Table table = 0; table < TABLE_COUNT; table++)
        free(provenance->tables[table].items);
    array_each(row, &provenance->bad_rows)
        free(row->reason);
    free(provenance->bad_rows.items);
    dict_free(&provenance->texts);
    free(provenance);
}
