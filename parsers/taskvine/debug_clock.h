/*
 * parsers/taskvine/debug_clock.h: when a line of debug was written. Its own stamp is local time
 * with no zone, cut to 10 ms.
 *
 * Many of its lines have a twin in transactions, stamped in UTC to the microsecond. Each twin gives
 * the zone anew, which follows daylight saving, and no later line is put before it. Without
 * transactions, the zone comes from --tz, from the line in which 7.17 and later state it, or from
 * the times that workers report.
 */
#ifndef PARSERS_TASKVINE_DEBUG_CLOCK_H
#define PARSERS_TASKVINE_DEBUG_CLOCK_H

#include "parsers/taskvine/debug_line.h"
#include "parsers/taskvine/model.h"

/* Lines with no jump of the clock between them, and so with one offset from UTC. */
typedef struct {
    int32_t first_line;
    int64_t local_ns;
    int64_t jump_ns; /* from the line before */
    int64_t offset_ns;
} Stretch;

/* The last manager in a debug log, as a first pass over it finds it. */
typedef struct {
    int64_t pid;
    ARRAY(Stretch) stretches; /* offsets are NONE where no worker gave a time */
} DebugSurvey;

/* The caller frees survey->stretches.items. */
bool debug_survey(const char *path, DebugSurvey *survey, Error *error);

typedef struct {
    const VineRun *run;
    DebugSurvey survey; /* used only without transactions */
    int32_t first_line; /* 0 if the run's manager is not in this log */
    size_t next_stretch;
    int64_t offset_ns;
    int64_t floor_ns;
    size_t next_milestone;
} DebugClock;

/* Finds the line on which the run's manager starts: without transactions, the last that does. */
DebugClock debug_clock_start(VineRun *run, const SourceFile *file);

/* Whether a line's stamp can be that of a record stamped `twin_ns`, in some zone. */
bool debug_clock_agrees(int64_t local_ns, int64_t twin_ns);

/* Takes the zone and the time from a line's twin. */
void debug_clock_set(DebugClock *clock, const DebugLine *line, int64_t twin_ns);

/* The time of a line that has no twin. */
int64_t debug_clock_read(DebugClock *clock, const DebugLine *line, int32_t number);

void debug_clock_free(DebugClock *clock);

#endif
