/* parsers/api/progress.h: a bar for how much of a run has been read. Shown on a terminal only. */
#ifndef PARSERS_API_PROGRESS_H
#define PARSERS_API_PROGRESS_H

#include <stdint.h>

typedef struct {
    const char *name;
    int64_t total_bytes;
    int64_t next_draw_ns;
} Progress;

Progress progress_start(const char *name, int64_t total_bytes);

/* Redraws the bar, at most twenty times a second. status_clear() removes it. */
void progress_show(Progress *progress, int64_t bytes);

#endif
