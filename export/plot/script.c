#include "base/suggest.h"
#include "export/plot/drawing.h"

static bool find_column(const Plot *plot, const char *name, int *column, Error *error)
{
    Strings names = {0};

    *column = plot_column(plot, name);
    if (name == NULL || *column >= 0)
        return true;
    array_each(each, &plot->rows->columns)
        array_push(&names, xstrdup(each->name));
    error_set(error, "there is no column \"%s\" to plot", name);
    suggest_nearest(error, name, &names);
    strings_free(&names);
    return false;
}

static bool is_listed(const Words *words, const char *word)
{
    array_each(each, words) {
        if (span_equals(span_of(word), *each))
            return true;
    }
    return false;
}

/* Those that --only names if it names any, and else those that are not hidden. */
static bool find_ys(Plot *plot, Error *error)
{
    const QueryChart *chart = plot->chart;
    bool names_some = false;

    array_each(name, &chart->y)
        names_some = names_some || is_listed(&plot->options->only, *name);
    array_each(name, &chart->y) {
        int column;

        if (!find_column(plot, *name, &column, error))
            return false;
        if (names_some ? is_listed(&plot->options->only, *name) : !is_listed(&chart->hidden, *name))
            array_push(&plot->ys, column);
    }
    return true;
}

static bool find_columns(Plot *plot, Error *error)
{
    const QueryChart *chart = plot->chart;
    bool needs_y = strcmp(chart->wrapper, "histogram") != 0 && !plot_is(plot, "spans");
    size_t xs = plot_is(plot, "spans") || plot_is(plot, "stack") ? 2 : 1;

    plot->run = plot_column(plot, "run") == 0 && plot_column(plot, "run_id") < 0 ? 0 : -1;
    if (!(find_column(plot, chart->x.count > 0 ? chart->x.items[0] : NULL, &plot->x, error) &&
          find_column(plot, chart->x.count > 1 ? chart->x.items[1] : NULL, &plot->x_end, error) &&
          find_column(plot, chart->series, &plot->series_column, error) &&
          find_column(plot, chart->flag, &plot->flag, error) && find_ys(plot, error)))
        return false;
    if (plot->run == plot->x || plot->run == plot->series_column)
        plot->run = -1;
    return (chart->x.count >= xs && (plot->ys.count > 0 || !needs_y)) ||
           fail_usage(error, "a chart of the type %s needs %s", chart->type,
                      chart->x.count >= xs ? "--y COLUMN"
                      : xs == 1            ? "--x COLUMN"
                                           : "--x twice");
}

/* Leaves in `chosen` the rows of the series that --only names, if it names any. */
static bool choose_rows(const Plot *plot, Writer *chosen, Error *error)
{
    const Writer *all = plot->rows;
    Dict series = {0};
    bool ok = true, names_some = false;

    for (size_t row = 0; plot->series_column >= 0 && row < all->row_count; row++)
        dict_add(&series, span_of(plot_text(plot, row, plot->series_column)), NULL);
    array_each(name, &plot->options->only) {
        bool is_series = dict_find(&series, span_of(*name)) != 0;

        names_some = names_some || is_series;
        if (!is_series && !is_listed(&plot->chart->y, *name))
            ok = fail_usage(error,
                            "--only names \"%s\", which is no series and no y column of this chart",
                            *name);
    }
    for (size_t row = 0; row < all->row_count; row++) {
        const char *own = plot_text(plot, row, plot->series_column);

        if (names_some && !is_listed(&plot->options->only, own ? own : ""))
            continue;
        for (size_t column = 0; column < all->columns.count; column++)
            array_push(&chosen->cells, plot_text(plot, row, (int)column));
        chosen->row_count++;
    }
    dict_free(&series);
    return ok;
}

static void draw(Plot *plot)
{
    static const struct {
        const char *type;
        void (*draw)(Plot *plot);
    } types[] = {{"line", draw_points},         {"step", draw_points},
                 {"scatter", draw_points},      {"bar", draw_bars},
                 {"shares", draw_bars},         {"spans", draw_bars},
                 {"stack", draw_stack},         {"errorbars", draw_errorbars},
                 {"histogram", draw_histogram}, {"cdf", draw_cdf}};
    const PlotOptions *options = plot->options;

    buffer_add(plot->out, "set style line 100 lc rgb '#dddddd' lw 0.6\nset grid ytics ls 100\n"
                          "set border 3 lw 0.8\nset tics nomirror out scale 0.5\n"
                          "set key above horizontal Left reverse samplen 1.5 width 1\n"
                          "set style fill solid 1 noborder\nset title ");
    plot_add_string(plot, span_of(options->title), false);
    buffer_add(plot->out, options->title ? "\nset key below" : "");
    buffer_printf(plot->out, "\n%s%s", options->is_x_log ? "set logscale x\n" : "",
                  options->is_y_log ? "set logscale y\n" : "");
    for (size_t i = 0; i < LENGTH(types); i++) {
        if (plot_is(plot, types[i].type))
            types[i].draw(plot);
    }
    buffer_add_char(plot->out, '\n');
}

bool plot_script(const QueryChart *chart, const Writer *rows, const PlotOptions *options,
                 Buffer *script, Error *error)
{
    Plot plot = {chart, rows, options, script};
    Writer chosen = {.columns = rows->columns};
    Dict *dicts[] = {&plot.runs, &plot.names, &plot.places, &plot.styles};
    bool ok = (rows->row_count > 0 || fail(error, "there are no rows to plot")) &&
              find_columns(&plot, error) && choose_rows(&plot, &chosen, error);

    plot.rows = &chosen;
    if (ok)
        draw(&plot);
    if (ok && plot.series.count == 0)
        ok = fail(error, "the rows have no values to plot");
    array_each(series, &plot.series)
        buffer_free(&series->data);
    for (size_t i = 0; i < LENGTH(dicts); i++)
        dict_free(dicts[i]);
    free(chosen.cells.items);
    free(plot.series.items);
    free(plot.ys.items);
    buffer_free(&plot.scratch);
    return ok;
}
