/*
 * parsers/taskvine/debug_line.h: the start of a line of the debug log.
 *
 *     2026/12/25 07:42:06.60 vine_manager[28228]vine: manager start
 *     2026/12/25 07:45:54.75 vine_manager[11045] vine: manager start        (7.10)
 */
#ifndef PARSERS_TASKVINE_DEBUG_LINE_H
#define PARSERS_TASKVINE_DEBUG_LINE_H

#include "base/clock.h"

/* The log cuts its times to this. */
#define DEBUG_TICK (10 * MILLISECOND)

#define DEBUG_MINUTE_LENGTH (sizeof("2026/12/25 07:42") - 1)

/* Zero it once and use it for every line: it remembers the line before. */
typedef struct {
    int64_t local_ns; /* the manager's wall clock, as though it were in UTC */
    int64_t pid;
    Span text;
    bool is_command; /* the user's own text, which can look like anything */
    bool starts_manager;
    bool announces_command;
    char minute[DEBUG_MINUTE_LENGTH];
    int64_t minute_ns;
} DebugLine;

/* False if the line has no stamp, as when it continues a command of several lines. */
bool debug_line_read(DebugLine *line, Span text);

/* Takes "HOST (ADDRESS): ", which follows "tx to " and "rx from ", off a line's text. */
bool debug_take_worker(Span *text, Span *host, Span *address);

/* A worker's report that a task has ended. Its times are on the worker's clock. */
typedef struct {
    int64_t task_id, result, exit_code;
    int64_t start_ns, end_ns;
    int64_t sandbox_mb; /* 0 if not logged */
} Completion;

/* Reads what follows "complete" or, before 7.12, "result". */
bool debug_read_completion(Span fields, Completion *completion);

#endif
