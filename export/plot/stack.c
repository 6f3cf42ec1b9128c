/* Series that are stacked over stretches of x. */
#include "base/text.h"
#include "export/plot/drawing.h"

#define MOST_STACKED 8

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
            double from = plot_number(plot, row, plot->x) / plot->x_unit,
                   size = plot_number(plot, row, y);

            if (!span_same(span_of(plot_text(plot, row, run_column)), run) || !(size > 0) ||
                ranks[plot_series_of(plot, row, -1) - plot->series.items] != rank)
                continue;

            int32_t stretch = dict_add(&stretches, DICT_KEY(from), NULL);
            array_reach(&heights, stretch, 0);
            series_add_point(&own,
                             (double[]){from, plot_number(plot, row, plot->x_end) / plot->x_unit,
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
                      plot_colours[rank]);
        plot_add_name(plot,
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

static bool is_of_run(const Dict *panels, size_t panel, int32_t run)
{
    return memcmp(panels->keys.items[panel].data, &run, sizeof(run)) == 0;
}

/* The legend lies above all panels, in as many columns as the longest name allows. */
static void lay_out(Plot *plot, size_t panels, size_t longest_name)
{
    double letters_across = plot->options->width * 72 / (0.55 * plot->options->points);
    double columns = fmax(1, floor(letters_across / (double)(longest_name + 6)));
    double rows = ceil(fmin((double)plot->series.count, MOST_STACKED) / columns);

    buffer_printf(
        plot->out,
        "set key at screen 0.5, 1 center top horizontal maxcols %g noautotitle\n"
        "set yrange [0:*]\nset autoscale fix\nset multiplot layout %zu, 1 margins char 8, "
        "char 2, char 3.5, char %g spacing 0, char %g\n",
        columns, panels ? panels : 1, rows + 2, plot->places.keys.count > 1 ? 2.5 : 1);
}

/* A panel for each run and y that has values, one under another. */
void draw_stack(Plot *plot)
{
    int run_column = plot->run;
    Dict panels = {0};

    plot->run = -1;
    for (size_t row = 0; row < plot->rows->row_count; row++) {
        int32_t run = dict_add(&plot->places, span_of(plot_text(plot, row, run_column)), NULL);

        array_each(y, &plot->ys) {
            int32_t panel[] = {run, *y};

            plot_series_of(plot, row, -1)->weight += fmax(0, plot_number(plot, row, *y));
            if (plot_number(plot, row, *y) > 0)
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
    lay_out(plot, panels.keys.count, longest);
    for (size_t i = 0; i < panels.keys.count; i++) {
        int32_t panel[2];

        memcpy(panel, panels.keys.items[i].data, sizeof(panel));
        Span run = dict_key(&plot->places, panel[0]);
        bool is_first_of_run = i == 0 || !is_of_run(&panels, i - 1, panel[0]);
        bool is_last_of_run = i + 1 == panels.keys.count || !is_of_run(&panels, i + 1, panel[0]);

        plot->x_unit = plot_label_axis(plot, 'x', plot->x_end, "time");
        plot_label_axis(plot, 'y', panel[1], NULL);
        buffer_add(plot->out, i + 1 < panels.keys.count ? "unset xlabel\n" : "");
        buffer_add(plot->out, is_last_of_run ? "set format x\n" : "set format x ''\n");
        buffer_add(plot->out, "set title offset 0, -0.8 ");
        plot_add_name(plot,
                      !is_first_of_run ? span_of("")
                      : run.length     ? run
                                       : span_of(plot->options->title),
                      false);
        buffer_add_char(plot->out, '\n');
        draw_stack_panel(plot, run_column, run, panel[1], ranks, i);
    }
    buffer_add(plot->out, "unset multiplot");
    free(ranks);
    dict_free(&panels);
}
