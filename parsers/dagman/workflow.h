/*
 * parsers/dagman/workflow.h: what finding a workflow leaves for parsing it. A workflow is one DAG
 * and the files beside it, or any part of those.
 */
#ifndef PARSERS_DAGMAN_WORKFLOW_H
#define PARSERS_DAGMAN_WORKFLOW_H

#include "parsers/api/parser.h"
#include "parsers/common/jobs/jobs.h"
#include "parsers/dagman/dag.h"

typedef enum {
    FILE_DAG, /* these come first among a source's files, in the order of Dag.files */
    FILE_JOBSTATE,
    FILE_EVENT_LOG,
    FILE_DAGMAN_OUT,
    FILE_DAGMAN_LOG, /* an event log about DAGMan's own process */
    FILE_METRICS,
    FILE_STATIC,
    FILE_OUTPUT,
    FILE_ERROR,
} FileRole;

typedef struct {
    char *node; /* empty if it is unknown */
    char *uid;
} SubWorkflow;

typedef struct {
    Dag dag; /* has no files if there is none */
    char *path;
    char *top; /* no job's file outside this folder is read */
    Buffer braindump;
    ARRAY(SubWorkflow) subs;
} Workflow;

extern const Parser dagman_parser;

bool dagman_wants(Span name, Span head);
void dagman_find(Folder *folder);
bool dagman_explain(Span name, Span head, Buffer *why);

/* The files of one workflow in a folder. Any may be null. */
typedef struct {
    const char *base; /* the DAG file's name, whether or not that is there */
    Entry *dag, *jobstate, *braindump;
    ARRAY(Entry *) event_logs; /* besides BASE.nodes.log */
    ARRAY(Entry *) records;    /* kickstart's, under any name */
    Workflow *workflow;        /* with its DAG and braindump read */
    bool is_run, is_inner;
} Candidate;

typedef ARRAY(Candidate) Candidates;

/* The workflows that have a DAG file or a log of DAGMan's in a folder, and any that never ran. */
Candidates candidates_find(Folder *folder, Strings *bases);
void candidates_free(Candidates *candidates);

/* The entry BASE + `ending` of a candidate, or null. */
Entry *candidate_file(const Folder *folder, const Candidate *candidate, const char *ending);

/* Whether a file of this name shows that its folder holds a workflow. */
bool is_sign_of_workflow(Span name);

/* Adds a run and its sub-workflows to `into`, and gives its uid, or null on failure. */
const char *workflow_add(Folder *into, Folder *from, Candidate *candidate, const char *name,
                         size_t top_length);

Workflow *workflow_new(const Folder *folder);
void workflow_free(void *details);

/* A value of braindump.txt or braindump.yml. Empty if it is absent or null. */
Span braindump_value(const Buffer *braindump, const char *key);

/* Gives the run the settings of its braindump, and its nodes the facts of static.bp. */
void pegasus_describe(Jobs *jobs, const Source *source);

/* Takes apart NODE.out.NNN or NODE.out, where `kind` is ".out" or ".err". NNN may be NONE. */
bool output_name_read(Span file_name, const char *kind, Span *node, int64_t *number);

/* Reads the kickstart records, once the logs have given the attempts. */
void outputs_read(Jobs *jobs, const Source *source);

/* Reads the submit descriptions, and the standard error of jobs that had trouble. */
void job_files_read(Jobs *jobs, const Source *source);

#endif
