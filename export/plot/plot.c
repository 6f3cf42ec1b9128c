#include "export/plot/plot.h"

#include <unistd.h>

#include "base/child.h"
#include "base/files.h"
#include "export/output.h"
#include "input/spool.h"

#define PRINT_DPI 300
#define SCREEN_DPI 96

/* A narrower plot is for one column of a paper, whose figures have small type. */
#define COLUMN_INCHES 4

static bool read_size(PlotOptions *options, Error *error)
{
    Span height = span_of(options->size ? options->size : "6x3.5"), width;
    double per_inch = 1;

    if ((options->is_in_pixels = span_drop(&height, "px")))
        per_inch = SCREEN_DPI;
    else if (span_drop(&height, "cm"))
        per_inch = 2.54;
    else
        span_drop(&height, "in");
    if (span_split(&height, 'x', &width) && span_to_double(width, &options->width) &&
        span_to_double(height, &options->height)) {
        options->width /= per_inch, options->height /= per_inch;
        if (options->width >= 1 && options->width <= 50 && options->height >= 1 &&
            options->height <= 50)
            return true;
    }
    return fail_usage(error,
                      "--size is like 6x3.5, 8.5x6cm or 800x500px, from 1 to 50 inches a side, "
                      "not \"%s\"",
                      options->size);
}

bool plot_check(const QueryChart *chart, PlotOptions *options, Error *error)
{
    static const char drawn[] =
        " line step scatter bar errorbars histogram cdf stack spans shares ";
    Span path = span_of(options->path), log = span_of(options->log);
    char *type = xasprintf(" %s ", chart->type);
    bool is_drawn = strstr(drawn, type) != NULL;

    free(type);
    options->is_x_log = span_equals(log, "x") || span_equals(log, "xy");
    options->is_y_log = span_equals(log, "y") || span_equals(log, "xy");
    if (!is_drawn) {
        (void)fail_usage(error, "--plot cannot draw a chart of the type %s", chart->type);
        error_hint(error, "give --chart one of these:%s", drawn);
        return false;
    }
    if (!span_ends_with(path, ".svg") && !span_ends_with(path, ".pdf") &&
        !span_ends_with(path, ".png"))
        return fail_usage(error, "--plot needs a name that ends in .svg, .pdf or .png");
    if (options->log != NULL && !options->is_x_log && !options->is_y_log)
        return fail_usage(error, "--log is x, y or xy, not \"%s\"", options->log);
    if (!read_size(options, error))
        return false;
    options->points = options->width < COLUMN_INCHES ? 7 : 10;
    if (options->font_size != NULL &&
        !(span_to_double(span_of(options->font_size), &options->points) && options->points >= 4 &&
          options->points <= 72))
        return fail_usage(error, "--font-size is from 4 to 72, not \"%s\"", options->font_size);
    return true;
}

/* Each terminal has its own idea of a point, and these make the three look alike. */
static void add_terminal(Buffer *script, const PlotOptions *options)
{
    double dpi = options->is_in_pixels ? SCREEN_DPI : PRINT_DPI;

    buffer_add(script, "set encoding utf8\nset terminal ");
    if (span_ends_with(span_of(options->path), ".pdf"))
        buffer_printf(script, "pdfcairo size %gin, %gin fontscale 0.75", options->width,
                      options->height);
    else if (span_ends_with(span_of(options->path), ".png"))
        buffer_printf(script, "pngcairo size %.0f, %.0f fontscale %g linewidth %g pointscale %g",
                      options->width * dpi, options->height * dpi, dpi / SCREEN_DPI,
                      dpi / SCREEN_DPI, dpi / SCREEN_DPI);
    else
        buffer_printf(script, "svg size %.0f, %.0f background '#ffffff' fontscale 1.333",
                      options->width * SCREEN_DPI, options->height * SCREEN_DPI);
    buffer_printf(script, " dashlength 0.4 noenhanced font 'Helvetica,%g'\n", options->points);
}

static bool run_gnuplot(Span script, FILE *out, Error *error)
{
    Spool input;
    Child gnuplot;

    if (!spool_make(&input, NULL, error))
        return false;

    bool ok = (write_all(input.fd, script) && lseek(input.fd, 0, SEEK_SET) == 0) ||
              fail_errno(error, "cannot write to %s", temporary_folder());
    /* -d keeps the user's own settings out. */
    if (ok && !(ok = child_start(&gnuplot, (const char *[]){"gnuplot", "-d", NULL}, input.fd,
                                 fileno(out), error)))
        error_hint(error, "install Debian's gnuplot-nox or conda-forge's gnuplot");
    ok = ok && child_finish(&gnuplot, error);
    close(input.fd);
    return ok;
}

bool plot_draw(const QueryChart *chart, const Writer *rows, const PlotOptions *options,
               Error *error)
{
    Buffer script = {0};
    OutputFile output = {0};

    add_terminal(&script, options);

    bool ok = plot_script(chart, rows, options, &script, error) &&
              output_open(&output, options->path, error) &&
              run_gnuplot(buffer_span(&script), output.file, error);
    buffer_free(&script);
    return output_close(&output, ok, error);
}
