/*
 * parsers/api/beneath.h: for a driver such as Parsl, which hands its tasks to an executor that
 * keeps logs of its own. Its parser finds and reads those through theirs, and makes one run of
 * both.
 */
#ifndef PARSERS_API_BENEATH_H
#define PARSERS_API_BENEATH_H

#include "base/arena.h"
#include "parsers/api/parser.h"

/* The parsers of executors, which the list of parsers defines. It ends with null. */
extern const Parser *const executor_parsers[];

typedef ARRAY(Source) Sources;

/* Appends the executors' runs that lie in a folder of this one, or up to `depth` levels below it.
 */
void beneath_find(const Folder *folder, const char *name, int depth, Sources *found);

/* An executor's run, held for its driver to change and to emit. */
typedef struct {
    ARRAY(Event) events; /* with the idents of the driver's sink */
    Arena arena;
} HeldRun;

/* Its problems go to the sink at once. Its tasks' idents have the domain "executor_task". */
void beneath_read(const Source *source, const ParseOptions *options, Sink *sink, HeldRun *run);

/* The text of one of a held event's attributes, or nothing. */
Span held_attr(const Event *event, const char *key);

/* Emits a held event with its attributes. */
void held_emit(Sink *sink, const Event *event);

void held_run_free(HeldRun *run);

#endif
