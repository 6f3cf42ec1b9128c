#include "cli/digest.h"

#include <math.h>

#include "base/message.h"
#include "base/text.h"
#include "cli/command.h"
#include "report/humanize.h"

#define MOST_BARS 8
#define MARGIN_WIDTH 13
#define LABEL_WIDTH 34
#define BAR_WIDTH 28

PGresult *digest_fetch(Digest *digest, const char *name, int32_t run_id, const Words *assignments,
                       Error *error)
{
    Query *query = catalog_find(&digest->catalog, name, error);
    PGresult *rows = query ? report_fetch(digest->db, query, run_id, assignments, error) : NULL;

    query_free(query);
    return rows;
}

const char *digest_cell(const PGresult *rows, int row, const char *column)
{
    int at = PQfnumber(rows, column);
    return at < 0 || row >= PQntuples(rows) ? NULL : db_text(rows, row, at);
}

static double number_in(const PGresult *rows, int row, const char *column)
{
    const char *text = digest_cell(rows, row, column);
    return text ? strtod(text, NULL) : 0;
}

static double largest_in(const PGresult *rows, const char *column)
{
    double largest = 0;

    for (int row = 0; row < PQntuples(rows); row++)
        largest = fmax(largest, fabs(number_in(rows, row, column)));
    return largest;
}

void digest_add(Digest *digest, const char *before, const PGresult *rows, int row,
                const char *column)
{
    const char *value = digest_cell(rows, row, column);

    if (value == NULL)
        return;
    buffer_add(&digest->text, before);
    if (span_starts_with(span_of(column), "change_") && number_in(rows, row, column) > 0)
        buffer_add_char(&digest->text, '+');

    Column described = {column, cell_type(PQftype(rows, PQfnumber(rows, column)))};
    double largest = largest_in(rows, column);
    if (column_has_unit(&described, "seconds", "_s") && largest >= 1)
        humanize_duration(&digest->text, number_in(rows, row, column));
    else
        humanize(&digest->text, &described, value, largest);
}

void digest_print(Digest *digest, size_t at, size_t indent)
{
    print_wrapped(buffer_text(&digest->text), at, indent);
    digest->text.length = 0;
}

size_t digest_print_margin(Digest *digest, const PGresult *rows, int row, const char *column)
{
    digest_add(digest, "", rows, row, column);

    int width = printf("%*s  ", MARGIN_WIDTH, buffer_text(&digest->text));
    digest->text.length = 0;
    return (size_t)width;
}

void digest_print_bars(Digest *digest, const PGresult *rows, const char *label, const char *detail,
                       const char *value)
{
    double largest = largest_in(rows, value);
    int count = PQntuples(rows), shown = count > MOST_BARS + 1 ? MOST_BARS : count;

    for (int row = 0; row < shown; row++) {
        double number = number_in(rows, row, value);
        long length = largest > 0 ? lround(BAR_WIDTH * fabs(number) / largest) : 0;

        digest_print_margin(digest, rows, row, value);
        digest_add(digest, "", rows, row, label);
        if (detail != NULL)
            digest_add(digest, ": ", rows, row, detail);

        Span name = text_fit(buffer_span(&digest->text), LABEL_WIDTH);
        bool is_cut = name.length < digest->text.length;
        printf("%.*s%s", SPAN_ARGS(name), is_cut ? "…" : "");
        if (length > 0)
            printf("%*s", (int)(LABEL_WIDTH + 2 - text_width(name) - is_cut), "");
        while (length-- > 0)
            fputs(number < 0 ? "░" : "█", stdout);
        putchar('\n');
        digest->text.length = 0;
    }
    if (shown < count)
        printf("%*s  and %d smaller parts\n", MARGIN_WIDTH, "", count - shown);
}

void digest_free(Digest *digest)
{
    db_close(digest->db);
    catalog_free(&digest->catalog);
    buffer_free(&digest->text);
}
