/* parsers/dagman/dag.h: a .dag file, with its includes and splices flattened into it. */
#ifndef PARSERS_DAGMAN_DAG_H
#define PARSERS_DAGMAN_DAG_H

#include "base/dict.h"
#include "input/reader.h"
#include "parsers/common/jobs/jobs.h"

#define DAG_DEEPEST_FILE 64
#define DAG_MOST_NODES 20000000
#define DAG_MOST_EDGES 100000000
#define DAG_MOST_EDGES_OF_LINE 10000000
#define DAG_MOST_FILES_READ 200000

typedef struct {
    int32_t file; /* from 0, in Dag.files */
    int32_t line;
} DagPlace;

/* Paths are from the folder of the top file, unless they are absolute. */
typedef struct {
    Span name;
    const char *folder; /* in which it is submitted */
    const char *file;   /* its submit description, or a sub-DAG's file; null if it has none */
    Span category;
    Span variables;  /* the rest of its VARS lines */
    bool is_service; /* it runs beside the others, until DAGMan removes it */
    bool is_subdag, has_post_script, is_done;
    Tolerance tolerance;
    DagPlace place;
} DagNode;

typedef struct {
    int32_t parent, child; /* from 0, in Dag.nodes */
    DagPlace place;
    bool is_weak; /* the child runs even if the parent fails */
} DagEdge;

typedef struct {
    DagPlace place;
    Span text;
    const char *reason;
} DagProblem;

/* Zeroed is empty. */
typedef struct {
    Dict files; /* the top one first */
    ARRAY(DagNode) nodes;
    ARRAY(DagEdge) edges;
    ARRAY(DagProblem) problems;
    const char *jobstate_log; /* null unless it asks for one */
    Dict names;
    Arena arena;
} Dag;

/*
 * Reads the file `name` in `folder`. If `fence` is given, no file outside that folder is read.
 * A line that is wrong becomes a problem. False if the file cannot be read or passes a limit.
 */
bool dag_read(Dag *dag, const char *folder, const char *name, const char *fence, Error *error);

/* Marks the nodes that a rescue file lists as done. */
bool dag_read_rescue(Dag *dag, const char *path, Error *error);

const DagNode *dag_node(const Dag *dag, Span name);

/* Whether some line of it starts as a command of a DAG does. */
bool dag_recognises(Span head);

void dag_free(Dag *dag);

#endif
