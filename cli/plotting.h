/* cli/plotting.h: --plot and its options, for the commands that have rows. */
#ifndef CLI_PLOTTING_H
#define CLI_PLOTTING_H

#include "cli/command.h"
#include "export/plot/plot.h"

#define OPTIONS_OF_PLOTTING                                                               \
    {"plot", 0, "FILE", "draw a chart with gnuplot, as .svg, .pdf or .png"},              \
        {"chart", 0, "TYPE", "line, step, scatter, bar, histogram or cdf"},               \
        {"x", 0, "COLUMN", "what goes along the x axis"},                                 \
        {"y", 0, "COLUMN", "what goes up the y axis; may be repeated"},                   \
        {"series", 0, "COLUMN", "draw each value of this column as a series"},            \
        {"only", 0, "NAME", "draw only this series or y column; may be repeated"},        \
        {"size", 0, "WxH", "of the plot, in inches or with cm or px (default 6x3.5)"},    \
        {"font-size", 0, "POINTS", "of the plot (default 10, or 7 under 4 inches wide)"}, \
        {"title", 0, "TEXT", "above the plot"}, {"xlabel", 0, "TEXT", "of the x axis"},   \
        {"ylabel", 0, "TEXT", "of the y axis"},                                           \
    {                                                                                     \
        "log", 0, "AXES", "make x, y or xy logarithmic"                                   \
    }

typedef struct {
    PlotOptions options;
    QueryChart chart;
    Words x, y;      /* as given */
    bool is_guessed; /* the chart's type is left to the rows */
} Plotting;

/*
 * Reads the options, which override those of `declared`, a report's chart or null. If --plot is
 * among them, has `writer` keep its rows. Free it even on failure.
 */
bool plotting_start(Plotting *plotting, const Args *args, const QueryChart *declared,
                    Writer *writer, Error *error);

/* Draws the rows that `writer` has kept, if --plot was given. */
bool plotting_draw(Plotting *plotting, Writer *writer, Error *error);

void plotting_free(Plotting *plotting);

#endif
