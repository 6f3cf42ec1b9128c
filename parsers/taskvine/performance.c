/*
 * The performance log: a header that names the columns, and rows of running totals. Only the last
 * row is used, which says where the manager's own time went.
 */
#include "parsers/taskvine/model.h"

/* These overlap, so their sum is only an upper limit. */
static const char *const managers_columns[] = {"time_send", "time_receive", "time_status_msgs",
                                               "time_internal", "time_scheduling"};

/* False if the row has no such column, or no number in it. */
static bool add_column(Span header, Span row, const char *name, int64_t *total_ns)
{
    for (Span column; !span_is_empty(column = span_next_word(&header));) {
        Span value = span_next_word(&row);
        int64_t ns;

        if (span_equals(column, name) && microseconds_read(value, &ns)) {
            *total_ns += earlier(ns, LATEST_INSTANT / 16);
            return true;
        }
    }
    return false;
}

void vine_read_performance(VineRun *run, const SourceFile *file)
{
    Buffer *header = &run->performance_header, *row = &run->performance_row;

    sink_open(run->sink, file);
    for (Line line; sink_next_line(run->sink, &line);) {
        Span text = span_trim(line.text);
        Buffer *latest = span_skip(&text, "#") ? header : row;

        if (span_is_empty(text) || (line.is_unterminated && row->length > 0))
            continue;
        latest->length = 0;
        buffer_add_span(latest, text);
    }
    run->program_ns = run->manager_ns = 0;
    run->has_own_times =
        add_column(buffer_span(header), buffer_span(row), "time_application", &run->program_ns);
    for (size_t i = 0; i < LENGTH(managers_columns); i++)
        add_column(buffer_span(header), buffer_span(row), managers_columns[i], &run->manager_ns);
}
