/*
 * parsers/parsl/parsl.h: one run of a Parsl program. See docs/engines.md.
 *
 *   find.c        finds its parsl.log, its rows in monitoring.db and its executors' logs
 *   log.c         \
 *   monitoring.c   | each add what they know to the model below, in this order
 *   executors.c   /
 *   parsl.c       emits it
 */
#ifndef PARSERS_PARSL_PARSL_H
#define PARSERS_PARSL_PARSL_H

#include "base/dict.h"
#include "parsers/api/beneath.h"
#include "parsers/common/local_clock.h"
#include "parsers/common/try.h"

extern const Parser parsl_parser;

/* The roles of a source's files. Its uid is Parsl's run id, and its details are its executors'
 * runs. */
enum {
    PARSL_LOG,
    PARSL_MONITORING,
    PARSL_WORKER_LOG,
    PARSL_EXECUTOR_LOG,
};

/* Where the bodies of join apps run, within the program itself. */
#define PARSL_OWN_EXECUTOR "_parsl_internal"

bool parsl_wants(Span name, Span head);
void parsl_find(Folder *folder);

typedef struct {
    int64_t ns;       /* 0 if the line has only a local time */
    int64_t local_ns; /* in whole seconds */
    Span message;
} ParslLine;

/* False for a line that continues a message. */
bool parsl_read_line(Span text, ParslLine *line);

/* What a clock in UTC would mean by a local time. 0 if the text is none. */
int64_t parsl_reading(Span text);

typedef struct {
    Try try;
    Span executor, exception;
    double memory_bytes, cpu_s, cpu_wall_s; /* 0 if not measured */
    int32_t attempts; /* that an executor made for it, which then stand in its place */
} ParslTry;

typedef struct {
    int64_t id;
    Ident ident, category;
    Place place;
    Span command, joins;
    ARRAY(int32_t) parents; /* by their numbers */
    ARRAY(ParslTry) tries;  /* those that were launched */
    bool is_memoized;
} ParslTask;

typedef struct {
    Ident ident, host;
    double slots, memory_bytes;
    int64_t join_ns; /* 0 if it is not known */
} ParslWorker;

typedef struct {
    Sink *sink;
    const ParseOptions *options;
    LocalClock clock;
    Arena arena;
    Place place; /* that is being read */
    int64_t start_ns, latest_ns;
    bool has_ended;
    bool has_offsets;
    int64_t offsets_ns[2]; /* how far local times are ahead, at the run's start and at its end */
    Dict task_ids;
    ARRAY(ParslTask) tasks;
    Dict worker_names;
    ARRAY(ParslWorker) workers;
} ParslRun;

/* Each adds what is new. A pointer lasts until the next of its kind is added. */
ParslTask *parsl_task(ParslRun *run, int64_t id);
ParslWorker *parsl_worker(ParslRun *run, Span name);

/* Tries count from 0. Null if earlier ones are missing. */
ParslTry *parsl_try(ParslRun *run, ParslTask *task, int64_t number);

/* Takes the numbers in a text such as "task 5, task 6" for a task's parents, unless it has some. */
void parsl_set_parents(ParslRun *run, int64_t id, Span list);

void parsl_end_try(ParslRun *run, ParslTry *own, int64_t time_ns, bool has_failed, Span exception);

void parsl_read_logs(ParslRun *run, const Source *source);
void parsl_read_monitoring(ParslRun *run, const Source *source, const SourceFile *file);

/* Emits an executor's run as part of this one. */
void parsl_join_executor(ParslRun *run, const Source *executor);

#endif
