#include "export/plot.h"

#include <ctype.h>
#include <math.h>

#include "base/date.h"
#include "base/dict.h"
#include "base/message.h"
#include "base/text.h"
#include "report/humanize.h"

#define MOST_KEYS 12
#define MOST_STACKED 8
#define MOST_BARS 30
#define LONGEST_LABEL 36

/* Okabe and Ito's, as on the page. */
static const char *const colours[] = {"0072b2", "e69f00", "009e73", "cc79a7",
                                      "56b4e9", "d55e00", "b8a800", "4d5666"};

typedef struct {
    Buffer data;
    int y;          /* its column */
    int32_t run;    /* from 1 */
    int32_t within; /* its place among the series of its run */
    double weight;
} Series;

typedef struct {
    const QueryChart *chart;
    const Writer *rows;
    const PlotOptions *options;
    Buffer *out;
    int run, x, x_end, series_column, flag;
    ARRAY(int) ys;
    double x_unit, y_unit;
    Dict runs, names, places, styles;
    ARRAY(Series) series; /* as numbered in `names` */
    Buffer scratch;
} Plot;

static bool is_type(const Plot *plot, const char *type)
{
    return strcmp(plot->chart->type, type) == 0;
}

static int column_named(const Plot *plot, const char *name)
{
    for (size_t i = plot->rows->columns.count; name != NULL && i-- > 0;) {
        if (strcmp(plot->rows->columns.items[i].name, name) == 0)
            return (int)i;
    }
    return -1;
}

static const char *text_at(const Plot *plot, size_t row, int column)
{
    return column < 0 ? NULL
                      : plot->rows->cells.items[row * plot->rows->columns.count + (size_t)column];
}

static CellType type_of(const Plot *plot, int column)
{
    return column < 0 ? CELL_TEXT : plot->rows->columns.items[column].type;
}

static double number_at(const Plot *plot, size_t row, int column)
{
    Span text = span_of(text_at(plot, row, column));
    double number;
    int64_t ns;

    if (type_of(plot, column) == CELL_TIMESTAMP)
        return date_read_instant(text, &ns) ? (double)ns / (double)SECOND : NAN;
    return span_to_double(text, &number) && isfinite(number) ? number : NAN;
}

/* All but letters are written as octal escapes: digits too, which would lengthen the one before. */
static void add_string(Plot *plot, Span text, bool is_format)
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

static void add_name(Plot *plot, Span name, bool is_format)
{
    Span shown = text_fit(name, LONGEST_LABEL);
    char *text = xasprintf("%.*s%s", SPAN_ARGS(shown), shown.length < name.length ? "…" : "");

    add_string(plot, span_of(text), is_format);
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

/* Labels an axis after a column, and gives the size of the unit that it counts in. */
static double label_axis(Plot *plot, char axis, int column, const char *words)
{
    static const char *const byte_units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    const char *given = axis == 'x' ? plot->options->x_label : plot->options->y_label;
    const Column *own = &plot->rows->columns.items[column];
    Buffer *text = &plot->scratch;
    double largest = 0, size = 1;
    const char *unit = column_has_unit(own, "percent", "_pct") ? "%" : NULL;

    for (size_t row = 0; row < plot->rows->row_count; row++)
        largest = fmax(largest, fabs(number_at(plot, row, column)));
    if (column_has_unit(own, "seconds", "_s"))
        size = largest < 0.5 && given == NULL ? 1e-3 : 1, unit = size < 1 ? "ms" : "s";
    for (size_t i = 0; column_has_unit(own, "bytes", "_bytes") && i < LENGTH(byte_units); i++) {
        if (i == 0 || (largest >= 2 * pow(1024, (double)i) && given == NULL))
            size = pow(1024, (double)i), unit = byte_units[i];
    }
    text->length = 0;
    add_words(text, words ? words : own->name);
    if (unit != NULL)
        buffer_printf(text, text->length ? " (%s)" : "%s",
                      text->length || *unit != 's' ? unit : "Seconds");
    buffer_printf(plot->out, "set %clabel ", axis);
    add_string(plot, given ? span_of(given) : buffer_span(text), false);
    buffer_add_char(plot->out, '\n');
    return size;
}

static Series *series_of(Plot *plot, size_t row, int y)
{
    const char *own = text_at(plot, row, plot->series_column), *run = text_at(plot, row, plot->run);
    Buffer *name = &plot->scratch;
    bool is_new;

    name->length = 0;
    buffer_add(name, run);
    size_t run_length = name->length;
    if (own != NULL)
        buffer_printf(name, "%s%s", name->length ? ", " : "", own);
    if (y >= 0 && ((plot->ys.count > 1 && !is_type(plot, "errorbars")) || name->length == 0)) {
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

static void add_point(Series *series, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buffer_printf(&series->data, isnan(values[i]) ? "NaN " : "%.13g ", values[i]);
    buffer_add_char(&series->data, '\n');
}

static void add_blocks(Plot *plot)
{
    for (size_t i = 0; i < plot->series.count; i++)
        buffer_printf(plot->out, "$s%zu << END\n%sEND\n", i,
                      buffer_text(&plot->series.items[i].data));
    if (plot->series.count == 1 && !is_type(plot, "errorbars"))
        buffer_add(plot->out, "unset key\n");
    if (plot->series.count > MOST_KEYS && !is_type(plot, "stack")) {
        say("warning: %zu series are too many for a legend", plot->series.count);
        buffer_add(plot->out, "unset key\n");
    }
}

/* Runs differ by colour, unless each has several series: then those do, and runs by dash. */
static void add_series(Plot *plot, size_t index, const char *how, bool is_titled)
{
    const Series *series = &plot->series.items[index];
    bool is_filled = strstr(how, "box") != NULL;
    int32_t colour =
        plot->styles.keys.count == 1 || is_filled ? (int32_t)index : series->within - 1;

    buffer_printf(plot->out, "$s%zu %s lc rgb '#%s'", index, how,
                  colours[(size_t)colour % LENGTH(colours)]);
    if (strstr(how, "points") != NULL || strstr(how, "errorlines") != NULL)
        buffer_printf(plot->out, " pt %d", 5 + (int)(index + 1) % 5 * 2);
    else if (!is_filled && plot->styles.keys.count > 1)
        buffer_printf(plot->out, " dt %d", (series->run - 1) % 5 + 1);
    buffer_add(plot->out, is_titled ? " title " : " notitle");
    if (is_titled)
        add_name(plot, dict_key(&plot->names, (int32_t)index + 1), false);
    buffer_add(plot->out, ", ");
}

static void plot_all(Plot *plot, const char *how)
{
    add_blocks(plot);
    buffer_add(plot->out, "plot ");
    for (size_t i = 0; i < plot->series.count; i++)
        add_series(plot, i, how, true);
}

static void draw_points(Plot *plot)
{
    bool is_in_order = type_of(plot, plot->x) == CELL_TEXT;
    Series failed = {0};
    Dict counts = {0};
    ARRAY(double) places = {0};

    char *in_order = xasprintf("%s, in order", plot->rows->columns.items[plot->x].name);
    plot->x_unit = label_axis(plot, 'x', plot->x, is_in_order ? in_order : NULL);
    free(in_order);
    buffer_add(plot->out, is_type(plot, "scatter") ? "set autoscale xfix\n" : "");
    plot->y_unit = label_axis(plot, 'y', plot->ys.items[0], plot->ys.count > 1 ? "" : NULL);
    for (size_t row = 0; row < plot->rows->row_count; row++) {
        Span flag = span_of(text_at(plot, row, plot->flag));
        int32_t run = dict_add(&counts, span_of(text_at(plot, row, plot->run)), NULL);

        array_reach(&places, run, 0);
        double x = is_in_order ? ++places.items[run] : number_at(plot, row, plot->x) / plot->x_unit;
        array_each(y, &plot->ys) {
            double point[] = {x, number_at(plot, row, *y) / plot->y_unit};

            if (!isnan(point[0]) && !isnan(point[1]))
                add_point(span_equals(flag, "failed") || span_equals(flag, "lost")
                              ? &failed
                              : series_of(plot, row, *y),
                          point, 2);
        }
    }
    if (type_of(plot, plot->x) == CELL_TIMESTAMP)
        buffer_add(plot->out, "set xdata time\nset timefmt '%s'\nset format x \"%b %d\\n%H:%M\"\n");
    if (!plot->options->is_y_log)
        buffer_add(plot->out, "set yrange [*<0:*]\n");
    buffer_printf(plot->out, "set offsets graph %s, graph 0.03, 0\n$failed << END\n%sEND\n",
                  is_type(plot, "scatter") ? "0.02, graph 0.02" : "0, 0",
                  buffer_text(&failed.data));
    plot_all(plot, is_type(plot, "step")          ? "using 1:2 with steps lw 1.5"
                   : is_type(plot, "line")        ? "using 1:2 with lines lw 1.5"
                   : plot->rows->row_count > 2000 ? "using 1:2 with points ps 0.15"
                                                  : "using 1:2 with points ps 0.5");
    if (failed.data.length > 0)
        buffer_add(plot->out,
                   "$failed with points pt 2 lw 1.5 lc rgb '#000000' title 'failed or lost'");
    buffer_free(&failed.data);
    dict_free(&counts);
    free(places.items);
}

static void draw_errorbars(Plot *plot)
{
    label_axis(plot, 'x', plot->x, NULL);
    label_axis(plot, 'y', plot->ys.items[0], NULL);
    for (size_t row = 0; row < plot->rows->row_count; row++) {
        double point[] = {number_at(plot, row, plot->x), NAN, NAN, NAN, NAN};

        for (size_t i = 0; i < plot->ys.count && i < 4; i++)
            point[i + 1] = number_at(plot, row, plot->ys.items[i]);
        add_point(series_of(plot, row, plot->ys.items[0]), point, LENGTH(point));
        dict_add(&plot->places, DICT_KEY(point[0]), NULL);
    }
    for (size_t i = 0; plot->places.keys.count <= MOST_KEYS && i < plot->places.keys.count; i++) {
        double x;

        memcpy(&x, plot->places.keys.items[i].data, sizeof(x));
        buffer_printf(plot->out, "set xtics %s (%.13g)\n", i ? "add" : "", isnan(x) ? 0 : x);
    }
    buffer_printf(plot->out, "set offsets graph 0.03, graph 0.03, graph 0.03, 0\n%s",
                  plot->options->is_y_log ? "" : "set yrange [0:*]\n");
    plot_all(plot, "using 1:2:3:4 with yerrorlines lw 1.5 ps 0.5");
    for (size_t i = 0; plot->ys.count > 3 && i < plot->series.count; i++)
        buffer_printf(plot->out, "$s%zu using 1:5 with lines dt 2 lc rgb '#777777' %s, ", i,
                      i ? "notitle" : "title 'Ideal'");
}

static void draw_histogram(Plot *plot)
{
    double low = INFINITY, high = -INFINITY;
    char how[128];

    plot->x_unit = label_axis(plot, 'x', plot->x, NULL);
    buffer_add(plot->out, "set ylabel ");
    add_string(plot, span_of(plot->options->y_label ? plot->options->y_label : "Count"), false);
    for (size_t row = 0; row < plot->rows->row_count; row++) {
        double x = number_at(plot, row, plot->x) / plot->x_unit;

        low = fmin(low, x), high = fmax(high, x);
        if (!isnan(x))
            add_point(series_of(plot, row, -1), &x, 1);
    }
    buffer_printf(plot->out, "\nset style fill transparent solid %s noborder\nset yrange [%s:*]\n",
                  plot->series.count > 1 ? "0.55" : "1", plot->options->is_y_log ? "0.5" : "0");
    high = high > low ? high : low + 1;
    buffer_printf(plot->out, "set boxwidth %.13g\n", 0.92 * (high - low) / 40);
    snprintf(how, sizeof(how), "using 1 bins=40 binrange [%.13g:%.13g] with boxes",
             low + (high - low) / 80, high - (high - low) / 80 * 0.999);
    plot_all(plot, how);
}

/* The row's place on an axis of names, from 1. */
static int32_t place_of(Plot *plot, size_t row, int column, int detail)
{
    const char *more = text_at(plot, row, detail), *own = text_at(plot, row, column);
    char *name = xasprintf("%s%s%s", own ? own : "unknown", more ? ": " : "", more ? more : "");
    int32_t place = dict_add(&plot->places, span_of(name), NULL);

    free(name);
    return place;
}

static void name_the_rows(Plot *plot, size_t count)
{
    buffer_printf(plot->out,
                  "set yrange [%zu.6:0.4]\nunset grid\nset grid xtics ls 100\nset ytics scale 0 (",
                  count);
    for (size_t i = 0; i < count; i++) {
        buffer_add(plot->out, i ? ", " : "");
        add_name(plot, plot->places.keys.items[i], true);
        buffer_printf(plot->out, " %zu", i + 1);
    }
    buffer_add(plot->out, ")\n");
}

/* Bars lie on their sides, where names of any length can be read. Spans are bars that float. */
static void add_bars(Plot *plot, int names, bool is_spans)
{
    for (size_t row = 0; row < plot->rows->row_count; row++) {
        int32_t place = place_of(plot, row, names, is_spans ? -1 : plot->x_end);

        for (size_t i = 0; place <= MOST_BARS && i < plot->ys.count; i++) {
            double point[] = {place, is_spans ? number_at(plot, row, plot->x) / plot->y_unit : 0,
                              number_at(plot, row, plot->ys.items[i]) / plot->y_unit};

            if (!isnan(point[2]))
                add_point(series_of(plot, row, is_spans ? -1 : plot->ys.items[i]), point, 3);
        }
    }
}

static void draw_bars(Plot *plot)
{
    bool is_spans = is_type(plot, "spans");
    int names = is_spans ? plot->series_column : plot->x;
    char how[160];

    if (is_spans) {
        plot->series_column = -1;
        array_push(&plot->ys, plot->x_end);
    }
    plot->y_unit = label_axis(plot, 'x', plot->ys.items[0],
                              is_spans             ? "time"
                              : plot->ys.count > 1 ? ""
                                                   : NULL);
    add_bars(plot, names, is_spans);
    if (plot->places.keys.count > MOST_BARS)
        say("warning: only the first %d of %zu bars are drawn", MOST_BARS, plot->places.keys.count);
    name_the_rows(plot, plot->places.keys.count > MOST_BARS ? MOST_BARS : plot->places.keys.count);
    add_blocks(plot);
    buffer_add(plot->out, "plot ");
    for (size_t i = 0; i < plot->series.count; i++) {
        double width = 0.76 / (double)plot->series.count, top = -0.38 + width * (double)i;

        snprintf(how, sizeof(how), "using 3:1:(%s):3:($1%+.4f):($1%+.4f) with boxxyerror",
                 plot->options->is_x_log && !is_spans ? "1e-300" : "$2", top, top + width);
        add_series(plot, i, how, true);
    }
}

/* The largest series of a stack keep their names, and the rest share the last. */
static void rank_stacked(Plot *plot, int32_t *ranks)
{
    for (size_t i = 0; i < plot->series.count; i++) {
        for (size_t other = 0; other < plot->series.count && ranks[i] < MOST_STACKED - 1; other++) {
            double more = plot->series.items[other].weight - plot->series.items[i].weight;
            ranks[i] += more > 0 || (more == 0 && other < i);
        }
    }
}

static void draw_stack_panel(Plot *plot, int run_column, Span run, int y, const int32_t *ranks,
                             size_t panel)
{
    ARRAY(double) heights = {0};
    Dict stretches = {0};

    for (int32_t rank = 0; rank < MOST_STACKED; rank++) {
        Series own = {0};

        for (size_t row = 0; row < plot->rows->row_count; row++) {
            double from = number_at(plot, row, plot->x) / plot->x_unit,
                   size = number_at(plot, row, y);

            if (!span_same(span_of(text_at(plot, row, run_column)), run) || !(size > 0) ||
                ranks[series_of(plot, row, -1) - plot->series.items] != rank)
                continue;

            int32_t stretch = dict_add(&stretches, DICT_KEY(from), NULL);
            array_reach(&heights, stretch, 0);
            add_point(&own,
                      (double[]){from, number_at(plot, row, plot->x_end) / plot->x_unit,
                                 heights.items[stretch], heights.items[stretch] + size},
                      4);
            heights.items[stretch] += size;
        }
        buffer_printf(plot->out, "$r%d << END\n%sNaN NaN NaN NaN\nEND\n", rank,
                      buffer_text(&own.data));
        buffer_free(&own.data);
    }
    double highest = 0;
    array_each(height, &heights)
        highest = fmax(highest, *height);
    /* Panels are low, so they get few tics. */
    double step = pow(10, floor(log10(highest / 2)));
    buffer_printf(plot->out, "set yrange [0:%g]\nset ytics %g\n", highest * 1.05,
                  highest > 9 * step   ? 5 * step
                  : highest > 4 * step ? 2 * step
                                       : step);
    buffer_add(plot->out, panel ? "unset key\nplot " : "plot ");
    for (int32_t rank = 0; rank < MOST_STACKED && (size_t)rank < plot->series.count; rank++) {
        size_t at = 0;

        while (ranks[at] != rank)
            at++;
        buffer_printf(plot->out, "$r%d using 1:3:1:2:3:4 with boxxyerror lc rgb '#%s' title ", rank,
                      colours[rank]);
        add_name(plot,
                 rank == MOST_STACKED - 1 && plot->series.count > MOST_STACKED
                     ? span_of("others")
                     : plot->names.keys.items[at],
                 false);
        buffer_add(plot->out, ", ");
    }
    buffer_add_char(plot->out, '\n');
    free(heights.items);
    dict_free(&stretches);
}

/* A panel for each run and y that has values, one under another. */
static void draw_stack(Plot *plot)
{
    int run_column = plot->run;
    Dict panels = {0};

    plot->run = -1;
    for (size_t row = 0; row < plot->rows->row_count; row++) {
        int32_t run = dict_add(&plot->places, span_of(text_at(plot, row, run_column)), NULL);

        array_each(y, &plot->ys) {
            int32_t panel[] = {run, *y};

            series_of(plot, row, -1)->weight += fmax(0, number_at(plot, row, *y));
            if (number_at(plot, row, *y) > 0)
                dict_add(&panels, DICT_KEY(panel), NULL);
        }
    }

    int32_t *ranks = xcalloc(plot->series.count + 1, sizeof(*ranks));
    size_t longest = 0;
    rank_stacked(plot, ranks);
    for (size_t i = 0; i < plot->series.count; i++) {
        size_t width = ranks[i] < MOST_STACKED - 1
                           ? text_width(text_fit(plot->names.keys.items[i], LONGEST_LABEL))
                           : 6;
        longest = width > longest ? width : longest;
    }
    buffer_printf(plot->out,
                  "set key at screen 1, 0.95 right top vertical noautotitle\nset yrange [0:*]\n"
                  "set autoscale fix\nset multiplot layout %zu, 1 margins char 8, char %zu, char "
                  "3.5, char 1.5 spacing 0, char 2.5\n",
                  panels.keys.count + (panels.keys.count == 0), 9 + longest);
    for (size_t i = 0; i < panels.keys.count; i++) {
        int32_t panel[2];

        memcpy(panel, panels.keys.items[i].data, sizeof(panel));
        Span run = dict_key(&plot->places, panel[0]);
        plot->x_unit = label_axis(plot, 'x', plot->x_end, "time");
        label_axis(plot, 'y', panel[1], NULL);
        buffer_add(plot->out, i + 1 < panels.keys.count ? "unset xlabel\n" : "");
        buffer_add(plot->out, "set title offset 0, -0.8 ");
        add_name(plot, i == 0 && run.length == 0 ? span_of(plot->options->title) : run, false);
        buffer_add_char(plot->out, '\n');
        draw_stack_panel(plot, run_column, run, panel[1], ranks, i);
    }
    buffer_add(plot->out, "unset multiplot");
    free(ranks);
    dict_free(&panels);
}

static bool find_columns(Plot *plot, Error *error)
{
    const QueryChart *chart = plot->chart;
    const Column *first = plot->rows->columns.items;
    bool ok = true;

    plot->run = strcmp(first->name, "run") == 0 && column_named(plot, "run_id") < 0 ? 0 : -1;
    plot->x = column_named(plot, chart->x.count > 0 ? chart->x.items[0] : NULL);
    plot->x_end = column_named(plot, chart->x.count > 1 ? chart->x.items[1] : NULL);
    plot->series_column = column_named(plot, chart->series);
    plot->flag = column_named(plot, chart->flag);
    array_each(name, &chart->y) {
        array_push(&plot->ys, column_named(plot, *name));
        ok = ok && *array_last(&plot->ys) >= 0;
    }
    return (ok && plot->x >= 0 && (chart->x.count < 2 || plot->x_end >= 0) &&
            (plot->ys.count > 0 || is_type(plot, "histogram") || is_type(plot, "spans"))) ||
           fail(error, "the report lacks a column that its chart needs");
}

bool plot_script(const QueryChart *chart, const Writer *rows, const PlotOptions *options,
                 Buffer *script, Error *error)
{
    Plot plot = {chart, rows, options, script};
    Dict *dicts[] = {&plot.runs, &plot.names, &plot.places, &plot.styles};
    bool ok =
        rows->row_count > 0 ? find_columns(&plot, error) : fail(error, "there are no rows to plot");

    buffer_add(script, "set style line 100 lc rgb '#dddddd' lw 0.6\nset grid ytics ls 100\n"
                       "set border 3 lw 0.8\nset tics nomirror out scale 0.5\n"
                       "set key above horizontal Left reverse samplen 1.5 width 2\n"
                       "set style fill solid 1 noborder\nset title ");
    add_string(&plot, span_of(options->title), false);
    buffer_add(script, options->title ? "\nset key below" : "");
    buffer_printf(script, "\n%s%s", options->is_x_log ? "set logscale x\n" : "",
                  options->is_y_log ? "set logscale y\n" : "");
    if (ok)
        (is_type(&plot, "stack")       ? draw_stack
         : is_type(&plot, "errorbars") ? draw_errorbars
         : is_type(&plot, "histogram") ? draw_histogram
         : is_type(&plot, "spans") || is_type(&plot, "shares") || is_type(&plot, "bar")
             ? draw_bars
             : draw_points)(&plot);
    buffer_add_char(script, '\n');
    if (ok && plot.series.count == 0)
        ok = fail(error, "the rows have no values to plot");
    array_each(series, &plot.series)
        buffer_free(&series->data);
    for (size_t i = 0; i < LENGTH(dicts); i++)
        dict_free(dicts[i]);
    free(plot.series.items);
    free(plot.ys.items);
    buffer_free(&plot.scratch);
    return ok;
}
