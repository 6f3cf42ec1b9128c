/* How the values of x are distributed in each series. */
#include "export/plot/drawing.h"

#define BINS 40

/* Gives each series its values, with their number as its weight. */
static void add_values(Plot *plot, const char *y_label, double *low, double *high)
{
    plot->x_unit = plot_label_axis(plot, 'x', plot->x, NULL);
    buffer_add(plot->out, "set ylabel ");
    plot_add_string(plot, span_of(plot->options->y_label ? plot->options->y_label : y_label),
                    false);
    buffer_add_char(plot->out, '\n');
    *low = INFINITY;
    *high = -INFINITY;
    for (size_t row = 0; row < plot->rows->row_count; row++) {
        double x = plot_number(plot, row, plot->x) / plot->x_unit;

        if (isnan(x))
            continue;

        Series *series = plot_series_of(plot, row, -1);
        series_add_point(series, &x, 1);
        series->weight++;
        *low = fmin(*low, x);
        *high = fmax(*high, x);
    }
}

void draw_histogram(Plot *plot)
{
    double low, high;
    char how[128];

    add_values(plot, "Count", &low, &high);

    double width = (high > low ? high - low : 1) / BINS;
    buffer_printf(
        plot->out,
        "set style fill transparent solid %s noborder\nset yrange [%s:*]\nset boxwidth %.13g\n",
        plot->series.count > 1 ? "0.55" : "1", plot->options->is_y_log ? "0.5" : "0", 0.92 * width);
    snprintf(how, sizeof(how), "using 1 bins=%d binrange [%.13g:%.13g] with boxes", BINS,
             low + width / 2, low + width * (BINS - 0.4995));
    plot_add_all(plot, how);
}

static int by_size(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

/* Replaces a series' values by the corners of its curve, which runs on to `high`. */
static void accumulate(Series *series, double high)
{
    size_t count = (size_t)series->weight;
    double *values = xcalloc(count, sizeof(*values));
    char *next = series->data.data;

    for (size_t i = 0; i < count; i++)
        values[i] = strtod(next, &next);
    qsort(values, count, sizeof(*values), by_size);
    series->data.length = 0;
    for (size_t i = 0; i <= count; i++)
        series_add_point(series, (double[]){values[i ? i - 1 : 0], 100 * (double)i / (double)count},
                         2);
    series_add_point(series, (double[]){high, 100}, 2);
    free(values);
}

void draw_cdf(Plot *plot)
{
    double low, high;

    add_values(plot, "Share up to there (%)", &low, &high);
    array_each(series, &plot->series)
        accumulate(series, high);
    buffer_add(plot->out, plot->options->is_y_log ? "" : "set yrange [0:102]\nset ytics 25\n");
    plot_add_all(plot, "using 1:2 with steps lw 1.5");
}
