/*
 * parsers/dagman/kickstart.h: what pegasus-kickstart writes of each program that it runs. An
 * output file may hold many records, in XML or YAML, among any other text, and the job's captured
 * output can make a record invalid, so that expat and libyaml would refuse just the records of the
 * jobs that failed. So this scans for records and reads a few fields by position.
 * It never reads a job's environment.
 */
#ifndef PARSERS_DAGMAN_KICKSTART_H
#define PARSERS_DAGMAN_KICKSTART_H

#include "base/arena.h"
#include "parsers/api/tuple.h"

/* A file that kickstart was to examine and could not. */
typedef struct {
    Span file, user, group, error;
} StatError;

/* The fields as they are written. One that is absent or null is empty. */
typedef struct {
    int32_t line;
    Span first_line;
    const char *mistake; /* why it cannot be used, or null */
    bool is_cluster;     /* the summary of a clustered job, which has only a start and a duration */

    Span start, wrapper_duration, transformation, derivation, site, label, host, user, job_id;
    Span duration, user_time, system_time, max_rss, signals, raw_status, status_text;
    Span standard_error;
    ARRAY(StatError) stat_errors;

    /* Set unless there is a mistake. A cluster's status is 1 if it failed, and else 0. */
    int64_t start_ns, duration_ns, status;
} Invocation;

/* Set `rest` to a file's text, and zero the others. */
typedef struct {
    Span rest;
    int32_t lines_before;
    Invocation record;
    Arena arena; /* for decoded text */
} KickstartScanner;

/* The next record, which lasts until the one after. Null at the end. */
const Invocation *kickstart_next(KickstartScanner *scanner);

void kickstart_free(KickstartScanner *scanner);

bool kickstart_recognises(Span head);

/* For kickstart.c. Each takes one record off `rest`, and returns false if it is cut short. */
bool kickstart_read_xml(Span *rest, Invocation *record, Arena *arena);
bool kickstart_read_yaml(Span *rest, Invocation *record, Arena *arena);

#endif
