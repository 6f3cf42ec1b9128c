/*
 * parsers/dagman/records.h: the two logs that HTCondor itself keeps of a DAG, the event log and
 * dagman.out. Both are in local time with no zone, and perhaps no year, so their records are
 * gathered first and placed in time afterwards.
 */
#ifndef PARSERS_DAGMAN_RECORDS_H
#define PARSERS_DAGMAN_RECORDS_H

#include "base/date.h"
#include "parsers/common/jobs/jobs.h"

typedef struct {
    JobChange change;
    const char *name; /* of its event */
    Place place;
    Date date;
    int64_t utc_ns; /* the same instant in UTC, where the record gives it too; else NONE */
    Span job_id, batch, host, slot;
    bool is_outside_dag; /* so it is named after its job */
    Amounts asked, given, used;
} Record;

/* The records of one file, in its order. Their texts are in the arena. */
typedef struct {
    const SourceFile *file;
    ARRAY(Record) records;
    Arena arena;
    bool is_cut;       /* it ends inside a record */
    int64_t tolerance; /* of failed jobs in a node, if DAGMan says that it has any */
} RecordLog;

typedef ARRAY(RecordLog) RecordLogs;

/* Adds a record with nothing else known. `word` is as in JOB_HELD. */
Record *record_add(RecordLog *log, Span word, Date date, Place place);

void record_logs_free(RecordLogs *logs);

bool event_log_recognises(Span head);

/* The first DAG node that the start of an event log names, if any. */
Span event_log_first_node(Span head);

void event_log_read(Sink *sink, RecordLog *records);

void dagman_out_read(Sink *sink, RecordLog *log);

/* What else tells where in time the logs lie. */
typedef struct {
    const char *zone;  /* the user's word, or null */
    int64_t offset_ns; /* of the submit host when the workflow was planned, or NONE */
    int64_t start_ns;  /* of DAGMan's last start in UTC, or NONE */
} ClockHints;

/* Sets the time of every record, and notes what had to be assumed. */
void records_place_in_time(Sink *sink, RecordLogs *logs, ClockHints hints);

#endif
