/* parsers/api/parser.h: what a log format implements. */
#ifndef PARSERS_API_PARSER_H
#define PARSERS_API_PARSER_H

#include "parsers/api/feed.h"
#include "parsers/api/folder.h"
#include "parsers/api/screen.h"
#include "parsers/api/sink.h"

typedef struct {
    const char *zone;   /* of times that a log gives with no zone, or null to work it out */
    bool is_strict;     /* a skipped line fails the run */
    bool drops_repeats; /* of BP lines that are the same in one file, keep one */
    Screen *screen;     /* if given, a trace of calls keeps only what this picks */
    Feed *feed;         /* if given, with a screen, its one file is read as it grows */
    bool sorts_first;   /* even then, it is sorted on disk before it is judged */
    Era era;            /* of the run's real times, if an earlier parse found absurd ones */
    int restarts;       /* of a resumed parse: how often it has had to start over */
} ParseOptions;

/* What a format adds so that its parse can be resumed: see resumed.h. */
typedef struct {
    bool (*suits)(const Source *source);
    void *(*start)(const ParseOptions *options, Sink *sink); /* makes the `state` of the rest */

    /* Reads what the files have gained. It emits what is settled, and drafts what is open. */
    void (*read_on)(void *state, const Source *source);
    void (*finish)(void *state); /* frees it; whatever this emits is dropped */
} Resuming;

/* A format that is also the tables of a live database. Parsers connect to none themselves. */
typedef struct {
    const char *title;
    int tables;
    char *(*select)(int table); /* the caller frees it */
    void *(*start)(void);       /* makes the `rows` of the rest */
    void (*add_row)(void *rows, int table, const Span *values);
    bool (*add_sources)(void *rows, Folder *folder, Span name, const Site *site, Error *error);
    void (*release)(void *rows);
} DatabaseForm;

struct Parser {
    const char *name;      /* null for those of described formats, which go by their own */
    const char *looks_for; /* completes "looked for ..." */

    /* Whether a file with this name and these first bytes can be part of a run. */
    bool (*wants)(Span name, Span head);

    /* Claims the folder's entries that belong to its runs, and adds a source for each run. */
    void (*find)(Folder *folder);

    void (*parse)(const Source *source, const ParseOptions *options, Sink *sink);

    /* Completes "NAME knows its files by ...", for a user whose file it does not take. */
    const char *known_by;
    /* If a file that it does not take is of its system all the same, appends why, and gives true.
     */
    bool (*explain)(Span name, Span head, Buffer *why);

    /* If it can feed a file with this name and these first bytes, gives its role, and true. */
    bool (*feeds)(Span name, Span head, int *role);

    const Resuming *resuming; /* if null, a follower parses its logs whole each time */

    bool has_calls;   /* it heeds ParseOptions.screen */
    bool reads_pipes; /* it reads its one file once, from start to end */
};

/* False if the options are strict and any line was skipped. */
bool parser_check_skipped(const ParseOptions *options, int64_t skipped_lines, Error *error);

/* Parses a source from start to end into an output. */
bool parser_run(const Source *source, const ParseOptions *options, SinkOutput output,
                SinkTotals *totals, Error *error);

#endif
