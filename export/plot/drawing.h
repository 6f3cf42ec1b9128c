/* export/plot/drawing.h: what the types of chart share in writing a gnuplot script. */
#ifndef EXPORT_PLOT_DRAWING_H
#define EXPORT_PLOT_DRAWING_H

#include <math.h>

#include "base/dict.h"
#include "export/plot/plot.h"

#define MOST_KEYS 12
#define LONGEST_LABEL 36
#define PLOT_COLOURS 8

extern const char *const plot_colours[PLOT_COLOURS];

typedef struct {
    Buffer data;
    int y;          /* its column */
    int32_t run;    /* as numbered in `runs` */
    int32_t within; /* as numbered in `styles` */
    double weight;
    double last[2]; /* its latest point */
} Series;

typedef struct {
    const QueryChart *chart;
    const Writer *rows;
    const PlotOptions *options;
    Buffer *out;
    int run, x, x_end, series_column, flag; /* columns, or -1 */
    ARRAY(int) ys;
    double x_unit, y_unit;
    Dict runs;
    Dict names;           /* of the series, each with its run */
    Dict styles;          /* the same without the runs */
    Dict places;          /* on an axis of names */
    ARRAY(Series) series; /* as numbered in `names` */
    Buffer scratch;
} Plot;

bool plot_is(const Plot *plot, const char *type);

/* -1 if there is none of that name. The other three take that for a column of nulls. */
int plot_column(const Plot *plot, const char *name);
const char *plot_text(const Plot *plot, size_t row, int column);
bool plot_holds_names(const Plot *plot, int column);
double plot_number(const Plot *plot, size_t row, int column); /* NAN if it has none */

/* The row's place on an axis of names, from 1. `detail` is a second part of the name. */
int32_t plot_place_of(Plot *plot, size_t row, int column, int detail);

/* Text reaches the script only through these. `is_format` is for where gnuplot would read a %. */
void plot_add_string(Plot *plot, Span text, bool is_format);
void plot_add_name(Plot *plot, Span name, bool is_format); /* cut to the length of a label */

/* Labels an axis after a column or with `words`, and gives the size of the unit that it counts in.
 */
double plot_label_axis(Plot *plot, char axis, int column, const char *words);

/* The same for the axis of the y columns. */
double plot_label_values(Plot *plot, char axis);

/* The series of a row's value in the column `y`, which is -1 where a row has only one. */
Series *plot_series_of(Plot *plot, size_t row, int y);
void series_add_point(Series *series, const double *values, size_t count);

/* Writes each series' points as a block of data, named $s0 and so on. */
void plot_add_blocks(Plot *plot);

/* Writes one series into a `plot` command. `how` is gnuplot's `using` and `with`. */
void plot_add_series(Plot *plot, size_t index, const char *how, bool is_titled);

/* Writes the blocks, and a `plot` command for all of them. */
void plot_add_all(Plot *plot, const char *how);

void draw_points(Plot *plot);
void draw_errorbars(Plot *plot);
void draw_histogram(Plot *plot);
void draw_cdf(Plot *plot);
void draw_bars(Plot *plot);
void draw_stack(Plot *plot);

#endif
