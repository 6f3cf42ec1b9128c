#include "report/humanize.h"

#include <math.h>

#include "base/text.h"

bool column_has_unit(const Column *column, const char *unit, const char *name_ending)
{
    return column->unit ? strcmp(column->unit, unit) == 0
                        : span_ends_with(span_of(column->name), name_ending);
}

/* What is not zero must not look as if it were. */
static void add_rounded(Buffer *out, double value, int decimals, const char *unit)
{
    double smallest = pow(10, -decimals);

    if (value > 0 && value < smallest / 2)
        buffer_printf(out, "<%.*f%s", decimals, smallest, unit);
    else
        buffer_printf(out, "%.*f%s", decimals, value, unit);
}

static void add_bytes(Buffer *out, double bytes)
{
    static const char *const units[] = {" KiB", " MiB", " GiB", " TiB", " PiB"};
    size_t unit = 0;

    if (fabs(bytes) < 1024) {
        add_rounded(out, bytes, 0, " B");
        return;
    }
    bytes /= 1024;
    for (; fabs(bytes) >= 1023.95 && unit + 1 < LENGTH(units); unit++)
        bytes /= 1024;
    add_rounded(out, bytes, 1, units[unit]);
}

static void add_number(Buffer *out, const Column *column, const char *text, double largest)
{
    double value = strtod(text, NULL);

    if (!isfinite(value)) {
        buffer_add(out, text);
        return;
    }
    if (column_has_unit(column, "seconds", "_s"))
        add_rounded(out, largest < 1 ? value * 1000 : value, 3, largest < 1 ? " ms" : " s");
    else if (column_has_unit(column, "bytes", "_bytes"))
        add_bytes(out, value);
    else if (column_has_unit(column, "percent", "_pct"))
        add_rounded(out, value, 1, "%");
    else if (column->type == CELL_DECIMAL && strlen(strchrnul(text, '.')) > strlen(".123456"))
        buffer_printf(out, fabs(value) < 1000 ? "%.6g" : "%.3f", value);
    else
        buffer_add(out, text);
}

/* {"a": 1, "b": "x"}, as jsonb prints it, becomes a=1 b=x. */
static void add_tags(Buffer *out, Span json)
{
    Buffer plain = {0};
    bool is_in_string = false;

    span_skip(&json, "{");
    span_drop(&json, "}");
    for (size_t i = 0; i < json.length; i++) {
        char c = json.data[i];

        if (c == '\\' && i + 1 < json.length && strchr("\"\\", json.data[i + 1]) != NULL)
            buffer_add_char(&plain, json.data[++i]);
        else if (c == '"')
            is_in_string = !is_in_string;
        else if (is_in_string || (c != ' ' && c != ':' && c != ','))
            buffer_add_char(&plain, c);
        else if (c != ' ')
            buffer_add_char(&plain, c == ':' ? '=' : ' ');
    }
    text_add_printable(out, buffer_span(&plain));
    buffer_free(&plain);
}

/* 2026-12-25 07:42:06.604+00 becomes 2026-12-25 07:42:06 UTC. */
static void add_timestamp(Buffer *out, Span text)
{
    size_t to_the_second = strlen("2026-12-25 07:42:06");

    if (text.length > to_the_second && span_ends_with(text, "+00"))
        buffer_printf(out, "%.*s UTC", (int)to_the_second, text.data);
    else
        text_add_printable(out, text);
}

void humanize(Buffer *out, const Column *column, const char *value, double largest)
{
    if (value == NULL)
        buffer_add(out, "-");
    else if (column->type == CELL_INTEGER || column->type == CELL_DECIMAL)
        add_number(out, column, value, largest);
    else if (column->type == CELL_BOOLEAN)
        buffer_add(out, *value == 't' ? "yes" : "no");
    else if (column->type == CELL_TIMESTAMP)
        add_timestamp(out, span_of(value));
    else if (column->type == CELL_JSON && column_has_unit(column, "tags", "tags"))
        add_tags(out, span_of(value));
    else
        text_add_printable(out, span_of(value));
}

void humanize_duration(Buffer *out, double seconds)
{
    const char *sign = seconds < 0 ? "-" : "";
    double whole = round(fabs(seconds)), minutes = round(fabs(seconds) / 60);

    if (fabs(seconds) < 120)
        add_rounded(out, seconds, 1, " s");
    else if (whole < 3600)
        buffer_printf(out, "%s%.0f min %.0f s", sign, floor(whole / 60), fmod(whole, 60));
    else
        buffer_printf(out, "%s%.0f h %.0f min", sign, floor(minutes / 60), fmod(minutes, 60));
}
