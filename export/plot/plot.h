/* export/plot/plot.h: draws a chart of some rows through gnuplot. */
#ifndef EXPORT_PLOT_PLOT_H
#define EXPORT_PLOT_PLOT_H

#include "report/query.h"
#include "report/writer.h"

/* Set the texts as the user gave them, or null. plot_check() sets the rest. */
typedef struct {
    const char *path, *size, *font_size, *title, *x_label, *y_label, *log;
    Words only; /* the series and the y columns to draw; none for all */

    double width, height; /* in inches */
    double points;
    bool is_in_pixels, is_x_log, is_y_log;
} PlotOptions;

bool plot_check(const QueryChart *chart, PlotOptions *options, Error *error);

/* `rows` is a table that has kept its rows. */
bool plot_draw(const QueryChart *chart, const Writer *rows, const PlotOptions *options,
               Error *error);

/* ---- For plot.c ---- */

/* Appends all of the script but its terminal. Text reaches it only as escapes in a string. */
bool plot_script(const QueryChart *chart, const Writer *rows, const PlotOptions *options,
                 Buffer *script, Error *error);

#endif
