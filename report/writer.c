#include "report/writer.h"

#include "base/text.h"
#include "db/bind.h"
#include "report/table.h"

CellType cell_type(unsigned type)
{
    switch (type) {
    case SQL_SMALLINT:
    case SQL_INTEGER:
    case SQL_BIGINT:
        return CELL_INTEGER;
    case SQL_REAL:
    case SQL_DOUBLE:
    case SQL_NUMERIC:
        return CELL_DECIMAL;
    case SQL_BOOLEAN:
        return CELL_BOOLEAN;
    case SQL_JSON:
    case SQL_JSONB:
        return CELL_JSON;
    case SQL_TIMESTAMPTZ:
        return CELL_TIMESTAMP;
    default:
        return CELL_TEXT;
    }
}

void writer_add_column(Writer *writer, Column column)
{
    column.name = arena_copy(&writer->arena, span_of(column.name));
    if (column.unit != NULL)
        column.unit = arena_copy(&writer->arena, span_of(column.unit));
    array_push(&writer->columns, column);
}

static void flush_line(Writer *writer)
{
    fputs(buffer_text(&writer->line), writer->out);
    writer->line.length = 0;
}

static bool is_number(const char *text)
{
    double number;
    return span_to_double(span_of(text), &number);
}

static bool reads_as_formula(const char *text)
{
    const char *start = text + strspn(text, " \n");
    return *start != '\0' && strchr("=+-@\t\r", *start) != NULL && !is_number(text);
}

/* NULL is an empty field, so empty text is quoted. */
static void add_csv_text(Writer *writer, const char *text)
{
    bool is_quoted = *text == '\0' || strpbrk(text, ",\"\n\r") != NULL;

    if (is_quoted)
        buffer_add_char(&writer->line, '"');
    if (!writer->is_raw && reads_as_formula(text))
        buffer_add_char(&writer->line, '\'');
    for (; *text != '\0'; text++) {
        if (*text == '"')
            buffer_add_char(&writer->line, '"');
        buffer_add_char(&writer->line, *text);
    }
    if (is_quoted)
        buffer_add_char(&writer->line, '"');
}

static void write_csv_header(Writer *writer)
{
    array_each(column, &writer->columns) {
        add_csv_text(writer, column->name);
        buffer_add_char(&writer->line, column == array_last(&writer->columns) ? '\n' : ',');
    }
    flush_line(writer);
}

static void write_csv_row(Writer *writer, const char *const *values)
{
    if (writer->row_count == 0)
        write_csv_header(writer);
    for (size_t i = 0; i < writer->columns.count; i++) {
        CellType type = writer->columns.items[i].type;

        if (i > 0)
            buffer_add_char(&writer->line, ',');
        if (values[i] == NULL)
            continue;
        if (type == CELL_BOOLEAN)
            buffer_add(&writer->line, *values[i] == 't' ? "true" : "false");
        else if (type == CELL_INTEGER || type == CELL_DECIMAL)
            buffer_add(&writer->line, values[i]);
        else
            add_csv_text(writer, values[i]);
    }
    buffer_add_char(&writer->line, '\n');
    flush_line(writer);
}

void cell_add_json(Buffer *line, CellType type, const char *value)
{
    bool is_numeric = type == CELL_INTEGER || type == CELL_DECIMAL;

    if (value == NULL)
        buffer_add(line, "null");
    else if (type == CELL_BOOLEAN)
        buffer_add(line, *value == 't' ? "true" : "false");
    /* JSON has no NaN or Infinity, so those go as text. */
    else if (type == CELL_JSON || (is_numeric && is_digit(value[*value == '-'])))
        buffer_add(line, value);
    else
        text_add_json(line, span_of(value));
}

static void write_json_row(Writer *writer, const char *const *values)
{
    buffer_add(&writer->line, writer->row_count == 0 ? "[\n  {" : ",\n  {");
    for (size_t i = 0; i < writer->columns.count; i++) {
        if (i > 0)
            buffer_add(&writer->line, ", ");
        text_add_json(&writer->line, span_of(writer->columns.items[i].name));
        buffer_add(&writer->line, ": ");
        cell_add_json(&writer->line, writer->columns.items[i].type, values[i]);
    }
    buffer_add_char(&writer->line, '}');
    flush_line(writer);
}

void writer_add_row(Writer *writer, const char *const *values)
{
    if (writer->format == FORMAT_CSV) {
        write_csv_row(writer, values);
    } else if (writer->format == FORMAT_JSON) {
        write_json_row(writer, values);
    } else {
        for (size_t i = 0; i < writer->columns.count; i++)
            array_push(&writer->cells,
                       values[i] ? arena_copy(&writer->arena, span_of(values[i])) : NULL);
    }
    writer->row_count++;
}

void writer_finish(Writer *writer)
{
    if (writer->columns.count > 0 && writer->format == FORMAT_TABLE)
        table_print(writer);
    else if (writer->columns.count > 0 && writer->format == FORMAT_JSON)
        fputs(writer->row_count ? "\n]\n" : "[]\n", writer->out);
    else if (writer->row_count == 0)
        write_csv_header(writer);
    writer_abandon(writer);
}

void writer_abandon(Writer *writer)
{
    free(writer->columns.items);
    free(writer->cells.items);
    arena_free(&writer->arena);
    buffer_free(&writer->line);
    *writer = (Writer){.out = writer->out, .format = writer->format, .is_raw = writer->is_raw};
}
