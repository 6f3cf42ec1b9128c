#include "cli/plotting.h"

#include "base/message.h"

static bool read_chart(Plotting *plotting, const Args *args, const QueryChart *declared,
                       Error *error)
{
    QueryChart *chart = &plotting->chart;
    const char *type = args_value(args, "chart"), *series = args_value(args, "series");

    plotting->is_guessed = declared == NULL && type == NULL;
    if (declared != NULL)
        *chart = *declared;
    else
        query_set_chart_type(chart, "line");
    if (type != NULL && !query_set_chart_type(chart, type))
        return fail_usage(
            error, "--chart is line, step, scatter, bar, histogram or cdf, not \"%s\"", type);
    plotting->x = args_values(args, "x");
    plotting->y = args_values(args, "y");
    if (plotting->y.count > 0) {
        chart->y = plotting->y;
        chart->hidden.count = 0;
        chart->y_title = chart->y_named_by = NULL;
    }
    /* The distribution of a chart with another type is that of its values. */
    if (declared && strcmp(chart->wrapper, "histogram") == 0 &&
        strcmp(declared->wrapper, "histogram") != 0)
        chart->x = (Words){chart->y.items, chart->y.count > 0};
    if (plotting->x.count > 0)
        chart->x = plotting->x;
    if (series != NULL)
        chart->series = series;
    return true;
}

bool plotting_start(Plotting *plotting, const Args *args, const QueryChart *declared,
                    Writer *writer, Error *error)
{
    static const Option own[] = {OPTIONS_OF_PLOTTING};

    *plotting = (Plotting){.options = {.path = args_value(args, "plot"),
                                       .size = args_value(args, "size"),
                                       .font_size = args_value(args, "font-size"),
                                       .title = args_value(args, "title"),
                                       .x_label = args_value(args, "xlabel"),
                                       .y_label = args_value(args, "ylabel"),
                                       .log = args_value(args, "log"),
                                       .only = args_values(args, "only")}};
    if (plotting->options.path == NULL) {
        for (size_t i = 0; i < LENGTH(own); i++) {
            if (args_flag(args, own[i].name))
                say("warning: --%s has no effect without --plot", own[i].name);
        }
        return true;
    }
    writer->keeps_rows = true;
    writer->format = FORMAT_TABLE;
    return read_chart(plotting, args, declared, error) &&
           plot_check(&plotting->chart, &plotting->options, error);
}

static bool is_number(const Column *column)
{
    return column->type == CELL_INTEGER || column->type == CELL_DECIMAL;
}

static bool is_taken(const QueryChart *chart, const Column *column)
{
    return strcmp(column->name, chart->x.items[0]) == 0 ||
           (chart->series != NULL && strcmp(column->name, chart->series) == 0);
}

/* With no word on it, the first column is x, the other numbers are y, and other text is a series.
 */
static void complete_chart(Plotting *plotting, const Writer *rows)
{
    QueryChart *chart = &plotting->chart;
    bool lacks_y = chart->y.count == 0;

    if (chart->x.count == 0) {
        array_push(&plotting->x, rows->columns.items[0].name);
        chart->x = plotting->x;
    }
    array_each(column, &rows->columns) {
        if (strcmp(column->name, chart->x.items[0]) == 0 && plotting->is_guessed &&
            !is_number(column) && !column->is_time)
            query_set_chart_type(chart, "bar");
        if (is_taken(chart, column) || !lacks_y)
            continue;
        if (is_number(column))
            array_push(&plotting->y, column->name);
        else if (chart->series == NULL)
            chart->series = column->name;
    }
    chart->y = plotting->y;
}

bool plotting_draw(Plotting *plotting, Writer *writer, Error *error)
{
    if (plotting->options.path == NULL)
        return true;
    if (plotting->chart.json == NULL && writer->columns.count > 0)
        complete_chart(plotting, writer);

    bool ok = plot_draw(&plotting->chart, writer, &plotting->options, error);
    writer_abandon(writer);
    return ok;
}

void plotting_free(Plotting *plotting)
{
    free(plotting->options.only.items);
    free(plotting->x.items);
    free(plotting->y.items);
}
