#include "report/table.h"

#include <math.h>

#include "base/message.h"
#include "base/text.h"
#include "report/humanize.h"

#define WIDTH_OFF_TERMINAL 160
#define NARROWEST_CUT 24
#define GAP 2
#define CUT_MARK "\xE2\x80\xA6"

typedef struct {
    Writer *writer;
    FILE *out;
    size_t column_count;
    const char **names;
    size_t *widths;
    size_t cut_cells;
    Buffer line;
} Table;

static bool is_numeric(const Column *column)
{
    return column->type == CELL_INTEGER || column->type == CELL_DECIMAL;
}

static const char **cell_at(const Table *table, size_t row, size_t column)
{
    return &table->writer->cells.items[row * table->column_count + column];
}

static size_t widest(size_t width, const char *text)
{
    size_t own = text_width(span_of(text));
    return own > width ? own : width;
}

static const char *keep_line(Table *table)
{
    const char *text = arena_copy(&table->writer->arena, buffer_span(&table->line));

    table->line.length = 0;
    return text;
}

/* Replaces a column's values by what is shown for them, and measures it. */
static void render_column(Table *table, size_t index)
{
    const Column *column = &table->writer->columns.items[index];
    double largest = 0;

    for (size_t row = 0; is_numeric(column) && row < table->writer->row_count; row++) {
        const char *value = *cell_at(table, row, index);
        largest = fmax(largest, value ? fabs(strtod(value, NULL)) : 0);
    }
    text_add_printable(&table->line, span_of(column->name));
    table->names[index] = keep_line(table);
    table->widths[index] = widest(0, table->names[index]);
    for (size_t row = 0; row < table->writer->row_count; row++) {
        const char **cell = cell_at(table, row, index);

        humanize(&table->line, column, *cell, largest);
        *cell = keep_line(table);
        table->widths[index] = widest(table->widths[index], *cell);
    }
}

static size_t total_width(const Table *table)
{
    size_t total = GAP * (table->column_count - 1);

    for (size_t i = 0; i < table->column_count; i++)
        total += table->widths[i];
    return total;
}

/* Narrows the widest text first. Numbers and names are never cut, so the table may still not fit.
 */
static void narrow_to(Table *table, size_t room)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (!is_numeric(&table->writer->columns.items[i]) && table->widths[i] > room)
            table->widths[i] = widest(room, table->names[i]);
    }
    for (size_t total = total_width(table); total > room; total--) {
        size_t *choice = NULL;

        for (size_t i = 0; i < table->column_count; i++) {
            if (!is_numeric(&table->writer->columns.items[i]) &&
                table->widths[i] > widest(NARROWEST_CUT, table->names[i]) &&
                (choice == NULL || table->widths[i] > *choice))
                choice = &table->widths[i];
        }
        if (choice == NULL)
            return;
        (*choice)--;
    }
}

static void add_cell(Table *table, const char *text, size_t width, bool is_right_aligned)
{
    Span shown = span_of(text);
    size_t used = text_width(shown);
    bool is_cut = used > width;

    if (is_cut) {
        shown = text_fit(shown, width - 1);
        used = text_width(shown) + 1;
        table->cut_cells++;
    }

    int padding = (int)(width - used);
    buffer_printf(&table->line, "%*s%.*s%s%*s", is_right_aligned ? padding : 0, "",
                  SPAN_ARGS(shown), is_cut ? CUT_MARK : "", GAP + (is_right_aligned ? 0 : padding),
                  "");
}

static void end_line(Table *table)
{
    while (table->line.length > 0 && table->line.data[table->line.length - 1] == ' ')
        table->line.length--;
    fprintf(table->out, "%s\n", buffer_text(&table->line));
    table->line.length = 0;
}

static void print_row(Table *table, const char *const *cells)
{
    for (size_t i = 0; i < table->column_count; i++)
        add_cell(table, cells[i], table->widths[i], is_numeric(&table->writer->columns.items[i]));
    end_line(table);
}

static void print_across(Table *table)
{
    print_row(table, table->names);
    for (size_t i = 0; i < table->column_count; i++) {
        for (size_t at = 0; at < table->widths[i] + GAP; at++)
            buffer_add_char(&table->line, at < table->widths[i] ? '-' : ' ');
    }
    end_line(table);
    for (size_t row = 0; row < table->writer->row_count && !ferror(table->out); row++)
        print_row(table, cell_at(table, row, 0));
}

static void print_down(Table *table, size_t room)
{
    size_t name_width = 0;

    for (size_t i = 0; i < table->column_count; i++)
        name_width = widest(name_width, table->names[i]);
    room = room > name_width + GAP + NARROWEST_CUT ? room - name_width - GAP : NARROWEST_CUT;
    for (size_t i = 0; i < table->column_count; i++) {
        add_cell(table, table->names[i], name_width, false);
        add_cell(table, *cell_at(table, 0, i), room, false);
        end_line(table);
    }
}

/* Null if there is none. As with git and psql, PAGER is a shell command. */
static FILE *open_pager(void)
{
    const char *pager = getenv("PAGER");

    if (pager != NULL && *pager == '\0')
        return NULL;
    fflush(NULL);
    /* NOLINTNEXTLINE(cert-env33-c): the command is the user's own, and holds no log text. */
    return popen(pager ? pager : "command -v less >/dev/null && exec less -FSX || exec cat", "we");
}

void table_print(Writer *writer)
{
    Table table = {writer, writer->out, writer->columns.count,
                   xcalloc(writer->columns.count, sizeof(const char *)),
                   xcalloc(writer->columns.count, sizeof(size_t))};
    size_t room = WIDTH_OFF_TERMINAL, height = SIZE_MAX;
    bool is_terminal = terminal_size(fileno(writer->out), &room, &height);

    status_clear();
    for (size_t i = 0; i < table.column_count; i++)
        render_column(&table, i);
    if (writer->row_count == 1 && table.column_count > 1 && total_width(&table) > room) {
        print_down(&table, room);
    } else {
        narrow_to(&table, room);

        bool overflows = writer->row_count + 3 > height || total_width(&table) > room;
        FILE *pager = is_terminal && overflows ? open_pager() : NULL;
        table.out = pager ? pager : writer->out;
        print_across(&table);
        if (pager != NULL)
            pclose(pager);
    }
    fflush(writer->out);
    if (table.cut_cells > 0)
        say("%zu cell%s cut at " CUT_MARK "; --format csv or json cuts none", table.cut_cells,
            plural(table.cut_cells));
    free(table.names);
    free(table.widths);
    buffer_free(&table.line);
}
