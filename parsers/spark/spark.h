/* parsers/spark/spark.h: Spark's event logs. The application is gathered first, then emitted. */
#ifndef PARSERS_SPARK_SPARK_H
#define PARSERS_SPARK_SPARK_H

#include "base/dict.h"
#include "base/json.h"
#include "parsers/api/parser.h"

extern const Parser spark_parser;

/* Throughout, an unknown time or number is NONE. */

typedef struct {
    Ident worker, host;
    int64_t cores, storage_bytes, added_ns, removed_ns;
    int64_t seen_ns; /* by its block manager or a task, which is all that old logs have */
    bool is_counted; /* it was added, or ran a task */
    Span removed_reason;
    Place place;
} Executor;

/* One attempt of a stage. */
typedef struct {
    int64_t id, attempt, tasks, submitted_ns, completed_ns, peak_heap_bytes;
    Span failure;
    Place place;
    int64_t profile;
} StageRun;

typedef struct {
    int64_t id, submitted_ns, completed_ns;
    Span stages, result;
    Place place;
    bool was_replanned; /* Spark itself found that it was not needed */
} SparkJob;

#define METRIC_COUNT 21

typedef struct {
    const char *key, *group, *source;
    int scale; /* times are kept in nanoseconds */
} Metric;

extern const Metric spark_metrics[METRIC_COUNT];

/* One attempt of a task, which is what Spark gives a Task ID. */
typedef struct {
    int64_t id, attempt, partition;
    int32_t stage_run, executor; /* numbers in their dictionaries */
    Ident task;
    int64_t launch_ns, fetch_ns, finish_ns;
    int64_t metrics[METRIC_COUNT];
    Span reason, detail;
    bool is_speculative, was_resubmitted;
    bool has_lost_end; /* so its finish is only that of its stage */
    Place start_place, end_place;
} TaskRun;

typedef struct {
    Sink *sink;
    Arena arena;
    Buffer scratch;
    Dict executor_ids, stage_ids, stage_run_ids, job_ids, task_ids;
    ARRAY(Executor) executors;
    ARRAY(StageRun) stage_runs;
    ARRAY(SparkJob) jobs;
    ARRAY(TaskRun) task_runs;
    int64_t start_ns, stop_ns;
    int64_t parts_read; /* the number of the latest, from 1 */
    bool lacks_part;
    size_t lost_ends;
    double task_cores;
    ARRAY(double) profile_cores; /* of a task, by resource profile; NAN where that gives none */
} Application;

void application_add_event(Application *app, const Json *event);
/* Says which part of a rolling log comes next. They count from 1. */
void application_start_part(Application *app, int64_t number);

void application_emit(Application *app);
void application_free(Application *app);

Ident application_stage(Application *app, const char *domain, int64_t id);

#endif
