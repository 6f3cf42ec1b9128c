/* Lines, steps and marks. */
#include "export/plot/drawing.h"

/* Marks with text for x are placed in each run's order of rows. Lines meet at equal names. */
static void add_points(Plot *plot, Series *failed)
{
    bool has_names = plot_holds_names(plot, plot->x);
    ARRAY(double) counts = {0};

    for (size_t row = 0; row < plot->rows->row_count; row++) {
        Span flag = span_of(plot_text(plot, row, plot->flag));
        bool is_failure = span_equals(flag, "failed") || span_equals(flag, "lost");
        int32_t run = dict_add(&plot->runs, span_of(plot_text(plot, row, plot->run)), NULL);
        double x = plot_number(plot, row, plot->x) / plot->x_unit;

        array_reach(&counts, run, 0);
        if (has_names)
            x = plot_is(plot, "scatter") ? ++counts.items[run]
                                         : plot_place_of(plot, row, plot->x, -1);
        array_each(y, &plot->ys) {
            double point[] = {x, plot_number(plot, row, *y) / plot->y_unit};

            if (!isnan(point[0]) && !isnan(point[1]))
                series_add_point(is_failure ? failed : plot_series_of(plot, row, *y), point, 2);
        }
    }
    free(counts.items);
}

/* A level holds for as long as any other of its run goes on. */
static void hold_levels(Plot *plot)
{
    ARRAY(double) ends = {0};

    array_each(series, &plot->series) {
        array_reach(&ends, series->run, -INFINITY);
        ends.items[series->run] = fmax(ends.items[series->run], series->last[0]);
    }
    array_each(series, &plot->series) {
        array_reach(&ends, series->run, -INFINITY);
        series_add_point(series, (double[]){ends.items[series->run], series->last[1]}, 2);
    }
    free(ends.items);
}

static void name_places(Plot *plot)
{
    size_t count = plot->places.keys.count, every = count / 7 + 1;

    for (size_t i = 0; i < count; i += every) {
        buffer_printf(plot->out, "set xtics %s (", i ? "add" : "");
        plot_add_name(plot, plot->places.keys.items[i], true);
        buffer_printf(plot->out, " %zu)\n", i + 1);
    }
}

static const char *time_format(const Plot *plot)
{
    double first = INFINITY, last = -INFINITY;

    for (size_t row = 0; row < plot->rows->row_count; row++) {
        first = fmin(first, plot_number(plot, row, plot->x));
        last = fmax(last, plot_number(plot, row, plot->x));
    }
    if (last - first >= 6 * 24 * 3600)
        return "%b %d\\n%Y";
    return last - first >= 600 ? "%H:%M\\n%b %d" : "%H:%M:%S\\n%b %d";
}

static const char *style_of(const Plot *plot)
{
    if (plot_is(plot, "step"))
        return "using 1:2 with steps lw 1.5";
    if (plot_is(plot, "line"))
        return "using 1:2 with lines lw 1.5";
    return plot->rows->row_count > 2000 ? "using 1:2 with points ps 0.15"
                                        : "using 1:2 with points ps 0.5";
}

void draw_points(Plot *plot)
{
    const Column *x = &plot->rows->columns.items[plot->x];
    bool is_scatter = plot_is(plot, "scatter");
    char *in_order = xasprintf("%s, in order", x->name);
    Series failed = {0};

    plot->x_unit = plot_label_axis(plot, 'x', plot->x,
                                   is_scatter && plot_holds_names(plot, plot->x) ? in_order : NULL);
    plot->y_unit = plot_label_values(plot, 'y');
    free(in_order);
    add_points(plot, &failed);
    name_places(plot);
    if (plot_is(plot, "step"))
        hold_levels(plot);
    if (x->is_time)
        buffer_printf(plot->out, "set xdata time\nset timefmt '%%s'\nset format x \"%s\"\n",
                      time_format(plot));
    if (!plot->options->is_y_log)
        buffer_add(plot->out, "set yrange [*<0:*]\n");
    buffer_printf(
        plot->out,
        "set autoscale xfix\nset offsets graph %s, graph 0.03, 0\n$failed << END\n%sEND\n",
        is_scatter ? "0.02, graph 0.02" : "0, 0", buffer_text(&failed.data));
    plot_add_all(plot, style_of(plot));
    if (failed.data.length > 0)
        buffer_add(plot->out,
                   "$failed with points pt 2 lw 1.5 lc rgb '#000000' title 'failed or lost'");
    buffer_free(&failed.data);
}

void draw_errorbars(Plot *plot)
{
    plot_label_axis(plot, 'x', plot->x, NULL);
    plot_label_axis(plot, 'y', plot->ys.items[0], NULL);
    for (size_t row = 0; row < plot->rows->row_count; row++) {
        double point[] = {plot_number(plot, row, plot->x), NAN, NAN, NAN, NAN};

        for (size_t i = 0; i < plot->ys.count && i < 4; i++)
            point[i + 1] = plot_number(plot, row, plot->ys.items[i]);
        series_add_point(plot_series_of(plot, row, plot->ys.items[0]), point, LENGTH(point));
        dict_add(&plot->places, DICT_KEY(point[0]), NULL);
    }
    for (size_t i = 0; plot->places.keys.count <= MOST_KEYS && i < plot->places.keys.count; i++) {
        double x;

        memcpy(&x, plot->places.keys.items[i].data, sizeof(x));
        buffer_printf(plot->out, "set xtics %s (%.13g)\n", i ? "add" : "", isnan(x) ? 0 : x);
    }
    buffer_printf(plot->out, "set offsets graph 0.03, graph 0.03, graph 0.03, 0\n%s",
                  plot->options->is_y_log ? "" : "set yrange [0:*]\n");
    plot_add_all(plot, "using 1:2:3:4 with yerrorlines lw 1.5 ps 0.5");
    for (size_t i = 0; plot->ys.count > 3 && i < plot->series.count; i++)
        buffer_printf(plot->out, "$s%zu using 1:5 with lines dt 2 lc rgb '#777777' %s, ", i,
                      i ? "notitle" : "title 'Ideal'");
}
