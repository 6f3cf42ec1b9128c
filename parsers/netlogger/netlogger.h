/*
 * parsers/netlogger/netlogger.h: BP files. The lines with one p.id, or failing that one xwf.id,
 * are a run, over all the files that are looked at together. A line with neither goes with the one
 * before it. What `parse` and `export` write is split at its rs.run lines instead.
 */
#ifndef PARSERS_NETLOGGER_NETLOGGER_H
#define PARSERS_NETLOGGER_NETLOGGER_H

#include "parsers/api/parser.h"
#include "parsers/common/bp/line.h"

typedef struct {
    size_t file; /* among the source's */
    LineRange range;
} Piece;

/* A source's details. */
typedef struct {
    char *key;    /* its p.id or xwf.id, or empty; for tuples, the name that they give */
    char *system; /* of tuples; null for plain lines */
    ARRAY(Piece) pieces;
    bool has_jobs;
    bool is_unsorted; /* things start out of the order of time */
    bool has_earlier; /* its first file is from netlogger_add_earlier() */
    bool is_cut;      /* tuples with no closing line */
    ARRAY(int) spools;
} BpRun;

extern const Parser netlogger_parser;

void netlogger_find(Folder *folder);

/* Adds a source for each run in some files. Their paths may lie anywhere. */
void netlogger_add_runs(Folder *folder, const SourceFile *given, size_t count);

/* Puts all lines of one more file, which is not compressed, before a source's own. */
void netlogger_add_earlier(Source *source, const SourceFile *file);

/* Emits what a line of `parse` or `export` stands for. It may change the line's values. */
void tuples_add(Sink *sink, BpLine *line, int64_t time_ns, Place place);

/* The file and line that a line says it was read from, or else `otherwise`. */
Place tuples_place(Sink *sink, BpLine *line, Place otherwise);

#endif
