#include "parsers/described/cells.h"

#include "base/buffer.h"

/* `rest` starts after the opening quote. False if there is no closing one. */
static bool take_quoted(Span *rest, Arena *texts, Span *cell)
{
    Buffer joined = {0};
    bool is_closed;

    while ((is_closed = span_split(rest, '"', cell)) && span_skip(rest, "\""))
        buffer_printf(&joined, "%.*s\"", SPAN_ARGS(*cell));
    if (is_closed && joined.length > 0) {
        buffer_add_span(&joined, *cell);
        *cell = arena_span(texts, buffer_span(&joined));
    }
    buffer_free(&joined);
    return is_closed;
}

bool cells_split_quoted(Cells *cells, Span row, char separator, Arena *texts)
{
    Span rest = row;

    cells->count = 0;
    for (bool has_more = true; has_more;) {
        Span cell, quoted = rest, inner = {0};

        while (span_skip(&quoted, " "))
            continue;
        bool is_quoted = span_skip(&quoted, "\"");
        if (is_quoted && !take_quoted(&quoted, texts, &inner))
            return false;
        /* A quote that closes in the middle of a cell is only text. */
        is_quoted = is_quoted && (span_is_empty(span_trim(quoted)) || *quoted.data == separator);
        if (is_quoted)
            rest = quoted;
        if (!(has_more = span_split(&rest, separator, &cell)))
            cell = rest;
        array_push(cells, is_quoted ? inner : cell);
    }
    return true;
}

void cells_split_bare(Cells *cells, Span row, char separator)
{
    cells->count = 0;
    for (Span cell; span_split(&row, separator, &cell);)
        array_push(cells, cell);
    array_push(cells, row);
}

bool cells_is_ruler(Span line)
{
    for (size_t i = 0; i < line.length; i++) {
        if (line.data[i] != '-' && line.data[i] != ' ')
            return false;
    }
    return span_contains(line, "--");
}

void cells_split_by_ruler(Cells *cells, Span row, Span ruler)
{
    size_t start = 0;

    cells->count = 0;
    for (size_t at = 1; at < ruler.length && at < row.length; at++) {
        if (ruler.data[at] == '-' && ruler.data[at - 1] == ' ') {
            array_push(cells, span_trim((Span){row.data + start, at - start}));
            start = at;
        }
    }
    array_push(cells, span_trim(span_from(row, start)));
}
