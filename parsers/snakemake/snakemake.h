/*
 * parsers/snakemake/snakemake.h: one invocation of Snakemake. See docs/engines.md.
 *
 *   find.c       finds the logs and their working folder
 *   log.c        reads the jobs and their tries, in local whole seconds
 *   records.c    adds the metadata and the benchmarks that are of this invocation
 *   snakemake.c  emits them
 */
#ifndef PARSERS_SNAKEMAKE_SNAKEMAKE_H
#define PARSERS_SNAKEMAKE_SNAKEMAKE_H

#include "base/dict.h"
#include "parsers/api/parser.h"
#include "parsers/common/local_clock.h"
#include "parsers/common/try.h"

extern const Parser snakemake_parser;

/* A source's details. */
typedef struct {
    char *workdir;      /* null if the log lies outside one */
    int64_t reading_ns; /* when it started by the local clock, if its name says; else 0 */
    bool is_latest, is_in_archive;
} Invocation;

bool snakemake_wants(Span name, Span head);
void snakemake_find(Folder *folder);

/* What Snakemake has recorded of a job's success. */
typedef struct {
    bool is_there;
    int64_t start_ns, end_ns;
    Span command;
} Metadata;

typedef struct {
    double wall_s, cpu_s, memory_bytes;
} Benchmark;

typedef struct {
    int64_t id;
    Span rule, wildcards, inputs, outputs, benchmark_path;
    Span external_id;
    bool has_files; /* a rule's `message` takes the place of its block */
    bool is_submitted;
    ARRAY(Try) tries;
    Metadata metadata;
    Benchmark benchmark; /* of its last try; its time is 0 if there is none */
} SnakeJob;

typedef struct {
    Span rule;
    int64_t jobs;
} Planned;

typedef struct {
    Sink *sink;
    const Invocation *invocation;
    LocalClock clock;
    Arena arena;
    int64_t start_ns, latest_ns;
    int64_t ahead_ns; /* how far all its times are ahead of the true ones */
    Span host, version;
    Allocation provided;
    Dict job_ids;
    ARRAY(SnakeJob) jobs; /* in the order that they first ran */
    ARRAY(Planned) plan;
    bool is_remote, has_ended, has_failed, is_all_done;
} SnakeRun;

/* Takes the next path off a list such as a job's `inputs`. */
bool snakemake_next_path(Span *list, Span *path);

void snakemake_read_log(SnakeRun *run, const SourceFile *file);

/* True if they have shown what zone the log's times are in. */
bool snakemake_read_records(SnakeRun *run);

#endif
