/* Bars, shares and spans. */
#include "base/message.h"
#include "export/plot/drawing.h"

#define MOST_BARS 30

/* Whether a row with that name is marked, as the bottleneck is. */
static bool is_flagged(const Plot *plot, size_t place)
{
    for (size_t row = 0; plot->flag >= 0 && row < plot->rows->row_count; row++) {
        if (span_equals(span_of(plot_text(plot, row, plot->flag)), "t") &&
            span_same(span_of(plot_text(plot, row, plot->x)), plot->places.keys.items[place]))
            return true;
    }
    return false;
}

static void name_the_rows(Plot *plot, size_t count)
{
    buffer_printf(plot->out,
                  "set yrange [%zu.6:0.4]\nunset grid\nset grid xtics ls 100\nset ytics scale 0 (",
                  count);
    for (size_t i = 0; i < count; i++) {
        buffer_add(plot->out, i ? ", " : "");
        buffer_add(plot->out, is_flagged(plot, i) ? "'► ' . " : "");
        plot_add_name(plot, plot->places.keys.items[i], true);
        buffer_printf(plot->out, " %zu", i + 1);
    }
    buffer_add(plot->out, ")\n");
}

/* Bars lie on their sides, where names of any length can be read. Spans are bars that float. */
static void add_bars(Plot *plot, int names, bool is_spans)
{
    for (size_t row = 0; row < plot->rows->row_count; row++) {
        int32_t place = plot_place_of(plot, row, names, is_spans ? -1 : plot->x_end);

        for (size_t i = 0; place <= MOST_BARS && i < plot->ys.count; i++) {
            double point[] = {place, is_spans ? plot_number(plot, row, plot->x) / plot->y_unit : 0,
                              plot_number(plot, row, plot->ys.items[i]) / plot->y_unit};

            if (!isnan(point[2]))
                series_add_point(plot_series_of(plot, row, is_spans ? -1 : plot->ys.items[i]),
                                 point, 3);
        }
    }
}

void draw_bars(Plot *plot)
{
    bool is_spans = plot_is(plot, "spans");
    int names = is_spans ? plot->series_column : plot->x;
    char how[160];

    if (is_spans) {
        plot->series_column = -1;
        array_push(&plot->ys, plot->x_end);
    }
    plot->y_unit =
        is_spans ? plot_label_axis(plot, 'x', plot->x_end, "time") : plot_label_values(plot, 'x');
    add_bars(plot, names, is_spans);
    if (plot->places.keys.count > MOST_BARS)
        say("warning: only the first %d of %zu bars are drawn", MOST_BARS, plot->places.keys.count);
    name_the_rows(plot, plot->places.keys.count > MOST_BARS ? MOST_BARS : plot->places.keys.count);
    buffer_add(plot->out,
               plot->options->title ? "" : "set key above right\n"); /* The names take the left. */
    plot_add_blocks(plot);
    buffer_add(plot->out, "plot ");
    for (size_t i = 0; i < plot->series.count; i++) {
        double width = 0.76 / (double)plot->series.count, top = -0.38 + width * (double)i;

        snprintf(how, sizeof(how), "using 3:1:(%s):3:($1%+.4f):($1%+.4f) with boxxyerror",
                 plot->options->is_x_log && !is_spans ? "1e-300" : "$2", top, top + width);
        plot_add_series(plot, i, how, true);
    }
}
