#include "export/plot/drawing.h"

#include <ctype.h>

#include "base/date.h"
#include "base/message.h"
#include "base/text.h"
#include "report/humanize.h"

/* Okabe and Ito's, as on the page. */
const char *const plot_colours[PLOT_COLOURS] = {"0072b2", "e69f00", "009e73", "cc79a7",
                                                "56b4e9", "d55e00", "b8a800", "4d5666"};

bool plot_is(const Plot *plot, const char *type)
{
    return strcmp(plot->chart->type, type) == 0;
}

int plot_column(const Plot *plot, const char *name)
{
    for (size_t i = plot->rows->columns.count; name != NULL && i-- > 0;) {
        if (strcmp(plot->rows->columns.items[i].name, name) == 0)
            return (int)i;
    }
    return -1;
}

const char *plot_text(const Plot *plot, size_t row, int column)
{
    return column < 0 ? NULL
                      : plot->rows->cells.items[row * plot->rows->columns.count + (size_t)column];
}

bool plot_holds_names(const Plot *plot, int column)
{
    const Column *own = column < 0 ? NULL : &plot->rows->columns.items[column];

    return own == NULL || !(own->is_time || own->type == CELL_INTEGER || own->type == CELL_DECIMAL);
}

/* A date, or a time with no zone, is taken to be in UTC. */
static double seconds_since_1970(Span text)
{
    char whole[64];
    int64_t ns;

    snprintf(whole, sizeof(whole), "%.*s%sZ", SPAN_ARGS(text),
             span_contains(text, ":") ? "" : " 00:00:00");
    return date_read_instant(text, &ns) || date_read_instant(span_of(whole), &ns)
               ? (double)ns / (double)SECOND
               : NAN;
}

double plot_number(const Plot *plot, size_t row, int column)
{
    Span text = span_of(plot_text(plot, row, column));
    double number;

    if (column >= 0 && plot->rows->columns.items[column].is_time)
        return seconds_since_1970(text);
    return span_to_double(text, &number) && isfinite(number) ? number : NAN;
}

int32_t plot_place_of(Plot *plot, size_t row, int column, int detail)
{
    const char *more = plot_text(plot, row, detail), *own = plot_text(plot, row, column);
    char *name = xasprintf("%s%s%s", own ? own : "unknown", more ? ": " : "", more ? more : "");
    int32_t place = dict_add(&plot->places, span_of(name), NULL);

    free(name);
    return place;
}

/* All but letters are written as octal escapes: digits too, which would lengthen the one before. */
void plot_add_string(Plot *plot, Span text, bool is_format)
{
    Buffer printable = {0};

    text_add_printable(&printable, text);
    buffer_add_char(plot->out, '"');
    for (const char *at = buffer_text(&printable); *at != '\0'; at++) {
        unsigned char c = (unsigned char)*at;

        if (c < 0x80 && (isalpha(c) || c == ' '))
            buffer_add_char(plot->out, *at);
        else
            buffer_printf(plot->out, "\\%03o%s", c, c == '%' && is_format ? "\\045" : "");
    }
    buffer_add_char(plot->out, '"');
    buffer_free(&printable);
}

void plot_add_name(Plot *plot, Span name, bool is_format)
{
    Span shown = text_fit(name, LONGEST_LABEL);
    char *text = xasprintf("%.*s%s", SPAN_ARGS(shown), shown.length < name.length ? "…" : "");

    plot_add_string(plot, span_of(text), is_format);
    free(text);
}

static void add_words(Buffer *out, const char *column)
{
    Span name = span_of(column);

    if (!span_drop(&name, "_s") && !span_drop(&name, "_bytes"))
        span_drop(&name, "_pct");
    for (size_t i = 0; i < name.length; i++) {
        char c = name.data[i] == '_' ? ' ' : name.data[i];
        buffer_add_char(out, i == 0 || span_equals(name, "cp") ? (char)toupper(c) : c);
    }
}

double plot_label_axis(Plot *plot, char axis, int column, const char *words)
{
    static const char *const byte_units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    const char *given = axis == 'x' ? plot->options->x_label : plot->options->y_label;
    Column named = plot->rows->columns.items[column], *own = &named;
    const char *measure = plot_text(plot, 0, plot_column(plot, plot->chart->y_named_by));
    Buffer *text = &plot->scratch;
    double largest = 0, size = 1;

    if (measure != NULL && column != plot->x)
        named.name = measure;

    const char *unit = own->is_time ? "UTC" : column_has_unit(own, "percent", "_pct") ? "%" : NULL;
    for (size_t row = 0; row < plot->rows->row_count; row++)
        largest = fmax(largest, fabs(plot_number(plot, row, column)));
    if (column_has_unit(own, "seconds", "_s"))
        size = largest < 0.5 && given == NULL ? 1e-3 : 1, unit = size < 1 ? "ms" : "s";
    for (size_t i = 0; column_has_unit(own, "bytes", "_bytes") && i < LENGTH(byte_units); i++) {
        if (i == 0 || (largest >= 2 * pow(1024, (double)i) && given == NULL))
            size = pow(1024, (double)i), unit = byte_units[i];
    }
    text->length = 0;
    add_words(text, words ? words : own->name);
    if (unit != NULL)
        buffer_printf(text, " (%s)", unit);
    buffer_printf(plot->out, "set %clabel ", axis);
    plot_add_string(plot, given ? span_of(given) : buffer_span(text), false);
    buffer_add_char(plot->out, '\n');
    return size;
}

double plot_label_values(Plot *plot, char axis)
{
    const char *words = plot->chart->y_title;

    if (words == NULL && plot->ys.count > 1)
        words = "value";
    return plot_label_axis(plot, axis, plot->ys.items[0], words);
}

Series *plot_series_of(Plot *plot, size_t row, int y)
{
    const char *own = plot_text(plot, row, plot->series_column),
               *run = plot_text(plot, row, plot->run);
    Buffer *name = &plot->scratch;
    bool is_new;

    name->length = 0;
    buffer_add(name, run);
    size_t run_length = name->length;
    if (own != NULL)
        buffer_printf(name, "%s%s", name->length ? ", " : "", own);
    if (y >= 0 &&
        ((plot->chart->y.count > 1 && !plot_is(plot, "errorbars")) || name->length == 0)) {
        buffer_add(name, name->length ? ", " : "");
        add_words(name, plot->rows->columns.items[y].name);
    }

    int32_t number = dict_add(&plot->names, buffer_span(name), &is_new);
    if (is_new)
        array_push(&plot->series,
                   (Series){.y = y,
                            .run = dict_add(&plot->runs, span_of(run), NULL),
                            .within = dict_add(&plot->styles,
                                               span_from(buffer_span(name), run_length), NULL)});
    return &plot->series.items[number - 1];
}

void series_add_point(Series *series, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buffer_printf(&series->data, isnan(values[i]) ? "NaN " : "%.13g ", values[i]);
    buffer_add_char(&series->data, '\n');
    series->last[0] = values[0];
    series->last[1] = values[count - 1];
}

/* Lines of several runs take a key for each style and each run, and not one for every pair. */
static bool has_split_legend(const Plot *plot)
{
    return plot->runs.keys.count > 1 && plot->styles.keys.count > 1 &&
           (plot_is(plot, "line") || plot_is(plot, "step") || plot_is(plot, "cdf"));
}

void plot_add_blocks(Plot *plot)
{
    size_t keys = has_split_legend(plot) ? plot->runs.keys.count + plot->styles.keys.count
                                         : plot->series.count;
    bool is_named_by_axis = keys == 1 && plot->series_column < 0 && plot->chart->y.count <= 1;

    for (size_t i = 0; i < plot->series.count; i++)
        buffer_printf(plot->out, "$s%zu << END\n%sEND\n", i,
                      buffer_text(&plot->series.items[i].data));
    if (keys > MOST_KEYS)
        say("warning: %zu series are too many for a legend; choose some with --only", keys);
    if (keys > MOST_KEYS || is_named_by_axis)
        buffer_add(plot->out, "unset key\n");
}

/* Runs differ by colour, unless each has several series: then those do, and runs by dash. */
void plot_add_series(Plot *plot, size_t index, const char *how, bool is_titled)
{
    const Series *series = &plot->series.items[index];
    bool is_filled = strstr(how, "box") != NULL;
    int32_t colour =
        plot->styles.keys.count == 1 || is_filled ? (int32_t)index : series->within - 1;

    buffer_printf(plot->out, "$s%zu %s lc rgb '#%s'", index, how,
                  plot_colours[(size_t)colour % PLOT_COLOURS]);
    if (strstr(how, "points") != NULL || strstr(how, "errorlines") != NULL)
        buffer_printf(plot->out, " pt %d", 5 + (int)(index + 1) % 5 * 2);
    else if (!is_filled && plot->styles.keys.count > 1)
        buffer_printf(plot->out, " dt %d", (series->run - 1) % 5 + 1);
    buffer_add(plot->out, is_titled ? " title " : " notitle");
    if (is_titled)
        plot_add_name(plot, dict_key(&plot->names, (int32_t)index + 1), false);
    buffer_add(plot->out, ", ");
}

static void add_split_legend(Plot *plot)
{
    for (size_t i = 0; i < plot->styles.keys.count; i++) {
        Span name = plot->styles.keys.items[i];

        span_skip(&name, ", ");
        buffer_printf(plot->out, "keyentry with lines lw 1.5 lc rgb '#%s' title ",
                      plot_colours[i % PLOT_COLOURS]);
        plot_add_name(plot, name, false);
        buffer_add(plot->out, ", ");
    }
    for (size_t i = 0; i < plot->runs.keys.count; i++) {
        buffer_printf(plot->out, "keyentry with lines lw 1.5 dt %zu lc rgb '#000000' title ",
                      i % 5 + 1);
        plot_add_name(plot, plot->runs.keys.items[i], false);
        buffer_add(plot->out, ", ");
    }
}

void plot_add_all(Plot *plot, const char *how)
{
    plot_add_blocks(plot);
    buffer_add(plot->out, "plot ");
    for (size_t i = 0; i < plot->series.count; i++)
        plot_add_series(plot, i, how, !has_split_legend(plot));
    if (has_split_legend(plot))
        add_split_legend(plot);
}
