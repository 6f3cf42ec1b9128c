#include "parsers/described/table.h"

/* Each further line of a quoted cell has the whole row split again. */
#define MOST_QUOTED_LINES 1000

static void pass_on(Table *table, Line row, RowStatus status)
{
    if (status == ROW_OPEN)
        table->on_fault(table->context, row, "a quote is never closed");
    else if (status == ROW_FAULTY)
        table->on_fault(table->context, row, table->matcher->fault);
    else if (status == ROW_SHORT && row.is_unterminated)
        table->on_fault(table->context, row, "the file stops inside this row");
    else if (status != ROW_NONE)
        table->on_row(table->context, row);
}

static void hold(Table *table, Line line)
{
    if (table->pending_lines++ == 0)
        table->pending_line.number = line.number;
    else
        buffer_add_char(&table->pending, '\n');
    buffer_add_span(&table->pending, line.text);
    table->pending_line.text = buffer_span(&table->pending);
    table->pending_line.is_unterminated = line.is_unterminated;
}

static RowStatus take_pending(Table *table)
{
    return rows_take(&table->rows, table->matcher, table->pending_line.text);
}

static void release(Table *table, RowStatus status)
{
    pass_on(table, table->pending_line, status);
    table->pending.length = table->pending_lines = 0;
}

static void add_quoted_line(Table *table, Line line)
{
    hold(table, line);

    RowStatus status = take_pending(table);
    if (status != ROW_OPEN || table->pending_lines > MOST_QUOTED_LINES)
        release(table, status);
}

static size_t count_cells(Span line, char separator)
{
    size_t count = 1;

    for (Span cell; span_split(&line, separator, &cell);)
        count++;
    return count;
}

/* Whether a line is a row, or the start of one that breaks off in its free text. */
static bool begins_row(Table *table, Span line)
{
    RowStatus status = rows_take(&table->rows, table->matcher, line);

    if (status == ROW_NONE)
        return !span_is_empty(span_trim(line));
    if (status == ROW_SHORT && table->rows.cells.count <= table->rows.free_columns.items[0])
        return false;
    return matcher_apply(table->matcher, line) != RECORD_UNMATCHED;
}

static bool continues_row(Table *table, Span line, size_t cells)
{
    size_t wanted = table->rows.header.count, held = table->pending_cells;
    bool ends_in_free_text = *array_last(&table->rows.free_columns) == wanted - 1;

    if (held < wanted && held + cells - 1 <= wanted)
        return true;
    if (span_is_empty(span_trim(line)))
        return ends_in_free_text;
    if (held == wanted && (cells == wanted || (table->pending_lines == 1 && !ends_in_free_text)))
        return false;
    return !begins_row(table, line);
}

static void add_free_line(Table *table, Line line)
{
    size_t cells = count_cells(line.text, table->rows.separator);

    if (table->pending_lines > 0 && continues_row(table, line.text, cells)) {
        table->pending_cells += cells - 1;
        hold(table, line);
        return;
    }
    if (table->pending_lines > 0)
        release(table, take_pending(table));
    table->pending_cells = cells;
    hold(table, line);
    if (cells < table->rows.header.count && !begins_row(table, line.text))
        release(table, take_pending(table));
}

void table_add_line(Table *table, Line line)
{
    if (table->rows.free_columns.count > 0)
        add_free_line(table, line);
    else
        add_quoted_line(table, line);
}

void table_finish(Table *table)
{
    if (table->pending_lines > 0) {
        RowStatus status = take_pending(table);

        table->pending_line.is_unterminated |=
            status == ROW_OPEN || (status == ROW_SHORT && table->pending_lines > 1);
        release(table, status);
    }
    buffer_free(&table->pending);
}
