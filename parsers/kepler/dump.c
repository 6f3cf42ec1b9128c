#include "parsers/kepler/kepler.h"
#include "parsers/kepler/sql_tokens.h"

/* For each column of a statement, the cell that it fills, or -1. */
typedef ARRAY(int) Layout;

typedef struct {
    SqlTokens tokens;
    Provenance *provenance;
    Layout declared[TABLE_COUNT], listed;
    Buffer cells[MOST_CELLS];
    bool is_given[MOST_CELLS];
} Dump;

static bool goes_on(const SqlTokens *tokens)
{
    return tokens->token > SQL_SEMICOLON;
}

/* Starts on its first part, and ends on the token after it. */
static Table take_table(SqlTokens *tokens)
{
    Table table;

    do {
        table = table_named(buffer_span(&tokens->text));
        sql_next(tokens);
    } while (sql_is(tokens, ".") && sql_next(tokens));
    return table;
}

static int cell_named(Table table, Span name)
{
    for (int i = 0; table < TABLE_COUNT && table_shapes[table].types[i] != '\0'; i++) {
        if (span_equals_nocase(name, table_shapes[table].columns[i]))
            return i;
    }
    return -1;
}

static bool starts_constraint(const SqlTokens *tokens)
{
    static const char *const words[] = {"PRIMARY", "CONSTRAINT", "UNIQUE", "FOREIGN",
                                        "CHECK",   "KEY",        "INDEX"};

    for (size_t i = 0; i < LENGTH(words); i++) {
        if (sql_is(tokens, words[i]))
            return true;
    }
    return false;
}

/* Goes to the comma or the bracket that ends an item of a list. */
static void skip_item(SqlTokens *tokens)
{
    for (int depth = 0;
         goes_on(tokens) && (depth > 0 || !(sql_is(tokens, ",") || sql_is(tokens, ")")));
         sql_next(tokens))
        depth += sql_is(tokens, "(") - sql_is(tokens, ")");
}

/* A list in brackets, of which each item starts with a column's name. */
static void take_columns(SqlTokens *tokens, Table table, Layout *layout)
{
    layout->count = 0;
    while (goes_on(tokens) && !sql_is(tokens, ")")) {
        sql_next(tokens);
        if (!starts_constraint(tokens))
            array_push(layout, cell_named(table, buffer_span(&tokens->text)));
        skip_item(tokens);
    }
    if (goes_on(tokens))
        sql_next(tokens);
}

static void read_create(Dump *dump)
{
    SqlTokens *tokens = &dump->tokens;

    for (int words = 0; words < 3 && goes_on(tokens) && !sql_is(tokens, "TABLE"); words++)
        sql_next(tokens);
    if (!sql_is(tokens, "TABLE"))
        return;
    while (sql_next(tokens) &&
           (sql_is(tokens, "IF") || sql_is(tokens, "NOT") || sql_is(tokens, "EXISTS")))
        continue;

    Table table = take_table(tokens);
    if (table < TABLE_COUNT && sql_is(tokens, "("))
        take_columns(tokens, table, &dump->declared[table]);
}

/* The columns that the statement lists, or else those of the table. */
static const Layout *take_layout(Dump *dump, Table table)
{
    if (!sql_is(&dump->tokens, "("))
        return table < TABLE_COUNT ? &dump->declared[table] : &dump->listed;
    take_columns(&dump->tokens, table, &dump->listed);
    return &dump->listed;
}

/* Where to put a column's value, or null if it is not wanted. */
static Buffer *cell_for(Dump *dump, const Layout *layout, size_t column, bool is_null)
{
    int cell = column < layout->count && !is_null ? layout->items[column] : -1;

    if (cell < 0)
        return NULL;
    dump->is_given[cell] = true;
    dump->cells[cell].length = 0;
    return &dump->cells[cell];
}

static void end_row(Dump *dump, Table table, const Layout *layout, size_t columns)
{
    Span values[MOST_CELLS] = {0};
    int32_t line = dump->tokens.line.number;

    for (size_t i = 0; i < MOST_CELLS; i++) {
        if (dump->is_given[i])
            values[i] = (Span){buffer_text(&dump->cells[i]), dump->cells[i].length};
        dump->is_given[i] = false;
    }
    if (layout->count == 0)
        provenance_add_bad_row(dump->provenance, line,
                               "the columns of %s are unknown: dump it with its CREATE TABLE",
                               table_shapes[table].name);
    else if (columns != layout->count)
        provenance_add_bad_row(dump->provenance, line, "a row of %s has %zu values for %zu columns",
                               table_shapes[table].name, columns, layout->count);
    else
        provenance_add_row(dump->provenance, table, values, line);
}

static void add_copied_row(Dump *dump, Table table, const Layout *layout, Span rest)
{
    size_t column = 0;

    for (bool has_more = true; has_more; column++) {
        Span field = rest;

        has_more = span_split(&rest, '\t', &field);

        Buffer *cell = cell_for(dump, layout, column, span_equals(field, "\\N"));
        for (size_t i = 0; cell != NULL && i < field.length; i++) {
            bool is_escape = field.data[i] == '\\' && i + 1 < field.length;

            i += is_escape;
            buffer_add_char(cell, is_escape ? sql_unescape(field.data[i]) : field.data[i]);
        }
    }
    end_row(dump, table, layout, column);
}

static void read_copy(Dump *dump)
{
    SqlTokens *tokens = &dump->tokens;

    sql_next(tokens);

    Table table = take_table(tokens);
    const Layout *layout = take_layout(dump, table);
    bool has_rows = false;
    for (; goes_on(tokens); sql_next(tokens))
        has_rows |= sql_is(tokens, "stdin");
    while (has_rows && reader_next_line(tokens->reader, &tokens->line)) {
        has_rows = !span_equals(span_trim(tokens->line.text), "\\.");
        if (has_rows && table < TABLE_COUNT && !tokens->line.is_unterminated &&
            !span_is_empty(span_trim(tokens->line.text)))
            add_copied_row(dump, table, layout, tokens->line.text);
    }
    dump->provenance->is_cut |= has_rows;
    tokens->rest = (Span){0};
}

/* Of a value such as TIMESTAMP '...', _binary '...' or '...'::bytea, the text is what counts. */
static void take_value(Dump *dump, const Layout *layout, size_t column)
{
    SqlTokens *tokens = &dump->tokens;

    sql_next(tokens);

    Buffer *cell = cell_for(dump, layout, column, sql_is(tokens, "NULL"));
    for (bool is_first = true; tokens->token >= SQL_WORD && tokens->token <= SQL_STRING;
         sql_next(tokens), is_first = false) {
        if (cell != NULL && (is_first || tokens->token == SQL_STRING)) {
            cell->length = 0;
            buffer_add_span(cell, buffer_span(&tokens->text));
        }
    }
    skip_item(tokens);
}

static void read_insert(Dump *dump)
{
    SqlTokens *tokens = &dump->tokens;

    while (sql_next(tokens) && (sql_is(tokens, "IGNORE") || sql_is(tokens, "INTO")))
        continue;

    Table table = take_table(tokens);
    const Layout *layout = take_layout(dump, table);
    while (goes_on(tokens) && !sql_is(tokens, "VALUES"))
        sql_next(tokens);
    while (table < TABLE_COUNT && goes_on(tokens) && sql_next(tokens) && sql_is(tokens, "(")) {
        size_t column = 0;

        while (goes_on(tokens) && !sql_is(tokens, ")"))
            take_value(dump, layout, column++);
        if (!goes_on(tokens)) {
            memset(dump->is_given, 0, sizeof(dump->is_given));
            provenance_add_bad_row(dump->provenance, tokens->line.number, "a row of %s stops short",
                                   table_shapes[table].name);
            dump->provenance->is_cut |= tokens->token == SQL_END || tokens->line.is_unterminated;
            return;
        }
        end_row(dump, table, layout, column);
        sql_next(tokens);
    }
}

static Dialect dialect_of(Span head)
{
    if (span_contains(head, "MySQL dump") || span_contains(head, "MariaDB dump"))
        return DIALECT_MYSQL;
    return span_starts_with(head, "SET DATABASE ") || span_contains(head, "CREATE MEMORY TABLE") ||
                   span_contains(head, "CREATE CACHED TABLE")
               ? DIALECT_HSQLDB
               : DIALECT_STANDARD;
}

bool dump_read(const char *path, Span head, Provenance *provenance, Error *error)
{
    Dump dump = {{reader_open(path, error), dialect_of(head)}, provenance};
    SqlTokens *tokens = &dump.tokens;

    if (tokens->reader == NULL)
        return false;
    while (sql_next(tokens) != SQL_END) {
        if (sql_is(tokens, "CREATE"))
            read_create(&dump);
        else if (sql_is(tokens, "COPY"))
            read_copy(&dump);
        else if (sql_is(tokens, "INSERT") || sql_is(tokens, "REPLACE"))
            read_insert(&dump);
        while (goes_on(tokens))
            sql_next(tokens);
    }
    for (Table table = 0; table < TABLE_COUNT; table++)
        free(dump.declared[table].items);
    for (size_t i = 0; i < MOST_CELLS; i++)
        buffer_free(&dump.cells[i]);
    free(dump.listed.items);
    buffer_free(&tokens->text);
    return reader_close(tokens->reader, error);
}
