/* parsers/workqueue/workqueue.h: the logs of a Work Queue manager. See docs/engines.md. */
#ifndef PARSERS_WORKQUEUE_WORKQUEUE_H
#define PARSERS_WORKQUEUE_WORKQUEUE_H

#include "base/dict.h"
#include "parsers/api/parser.h"
#include "parsers/common/try.h"

extern const Parser workqueue_parser;

/* The roles of a source's files. */
enum {
    QUEUE_TRANSACTIONS,
    QUEUE_DEBUG,
};

/* A source's details. A log is appended to, so each manager has a stretch of its lines. */
typedef struct {
    int64_t pid;
    LineRange lines;
    int32_t last_line;
    bool can_seek;
} QueueStretch;

bool queue_wants(Span name, Span head);
void queue_find(Folder *folder);

typedef struct {
    Try try;
    Span measured; /* the monitor's summary, if it was on */
    int32_t worker;
} QueueTry;

typedef struct {
    int64_t id;
    Ident ident, category;
    Span command;
    ARRAY(QueueTry) tries;
} QueueTask;

/* One connection. */
typedef struct {
    Span address, host, leave_word;
    Allocation size;
    int64_t join_ns, leave_ns;
    Place place;
    Ident ident;
} QueueWorker;

typedef struct {
    int32_t task, try; /* from 1 */
    Ident file;
    bool is_output;
    int64_t start_ns, end_ns;
    double bytes;
    Place place;
} QueueTransfer;

typedef struct {
    Sink *sink;
    const QueueStretch *stretch;
    Arena arena;
    int64_t start_ns, end_ns;
    Span version;
    Dict task_ids;
    ARRAY(QueueTask) tasks;
    ARRAY(QueueWorker) workers;
    Dict worker_keys;             /* ids and addresses */
    ARRAY(int32_t) worker_of_key; /* the latest to have each, from 1 */
    ARRAY(QueueTransfer) transfers;
} QueueRun;

/* Null if there is none. */
QueueWorker *queue_worker(const QueueRun *run, Span key);

void queue_read_transactions(QueueRun *run, const SourceFile *file);

#endif
