/* parsers/dagman/event_records.h: what the text, XML and JSON forms of an event log share. */
#ifndef PARSERS_DAGMAN_EVENT_RECORDS_H
#define PARSERS_DAGMAN_EVENT_RECORDS_H

#include "parsers/dagman/records.h"

/* Adds the record of an event with HTCondor's number `code`, about the job CLUSTER.PROC.SUBPROC. */
Record *event_record_add(RecordLog *log, int64_t code, Span job_id, Date date, Place place);

/* The host of <192.0.2.7:9618?addrs=192.0.2.7-9618&alias=node01>, or a grid resource's name. */
void event_record_set_host(RecordLog *log, Record *record, Span address);

/* slot1_2@node01, whose host counts for more than that of an address. */
void event_record_set_slot(RecordLog *log, Record *record, Span slot);

/* `resource` is Cpus, GPUs, Memory or Disk, and `number` is in HTCondor's unit for it. */
void amounts_set(Amounts *amounts, Span resource, double number);

/* "Usr 0 00:01:02, Sys 0 00:00:01", days first. NAN if it is not that. */
double cpu_time_in(Span usage);

/*
 * Only a job's submission names its node, so this gives that name to its other records. A job that
 * is of no DAG is a task of its own: CLUSTER.PROC, or CLUSTER if that has only the one job.
 */
void event_records_name_nodes(RecordLog *log);

/* The forms in which each record is a ClassAd. */
bool event_ads_recognise(Span head);
void event_ads_read(Sink *sink, RecordLog *log);

#endif
