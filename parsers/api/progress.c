#include "parsers/api/progress.h"

#include "base/clock.h"
#include "base/message.h"

#define BAR_WIDTH 24

Progress progress_start(const char *name, int64_t total_bytes)
{
    return (Progress){.name = name, .total_bytes = total_bytes};
}

void progress_show(Progress *progress, int64_t bytes)
{
    int64_t now = clock_monotonic();
    Buffer line = {0};

    if (now < progress->next_draw_ns)
        return;
    progress->next_draw_ns = now + 50 * MILLISECOND;

    if (progress->total_bytes == 0) {
        buffer_printf(&line, "%.1f MB  %s", (double)bytes / 1e6, progress->name);
        status_show(buffer_text(&line));
        buffer_free(&line);
        return;
    }

    /* A log that is still being written can outgrow its total. */
    int percent = bytes >= progress->total_bytes ? 100 : (int)(100 * bytes / progress->total_bytes);
    buffer_add_char(&line, '[');
    for (int i = 0; i < BAR_WIDTH; i++)
        buffer_add_char(&line, i < percent * BAR_WIDTH / 100 ? '#' : '.');
    buffer_printf(&line, "] %3d%% of %.1f MB  %s", percent, (double)progress->total_bytes / 1e6,
                  progress->name);
    status_show(buffer_text(&line));
    buffer_free(&line);
}
