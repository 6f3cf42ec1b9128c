/* parsers/api/source.h: one run as it lies on disk, found and identified but not yet parsed. */
#ifndef PARSERS_API_SOURCE_H
#define PARSERS_API_SOURCE_H

#include "base/error.h"
#include "base/span.h"

typedef struct Parser Parser;

typedef struct {
    int role;    /* which of the format's logs this is; the parser's own number */
    char *path;  /* to open it, which inside an archive is a temporary place */
    char *name;  /* for people and for the warehouse: the path from the run's folder */
    char *shown; /* for messages: the path as the user would write it */
    int64_t bytes;
    bool is_main_log;    /* its content is recorded, to know later whether it has changed */
    uint64_t inode;      /* of a main log, when it was found */
    int64_t disk_bytes;  /* of a main log, when it was found */
    struct Reader *pipe; /* if it is one: it is open already, and can be read only once */
} SourceFile;

typedef struct {
    const Parser *parser;
    const char *system;
    const char *format_id; /* if set, a copy that was stored under another is read again */
    char *name;
    size_t top_length; /* of the start of `name` that --name replaces; 0 for all of it */
    char *uid;         /* from the content, so that a moved or grown copy is the same run */
    Strings known_as;  /* see source_prove_by() */
    char *shown;       /* the run's folder or file as the user would write it */
    char *location;    /* the same, absolute */
    ARRAY(SourceFile) files;
    int64_t bytes;         /* of all files, decompressed */
    Strings tags;          /* keys and values in turn, which the logs or their folder imply */
    int64_t tuples_format; /* if it is an export of tuples, the format version of its maker */
    int64_t started_ns;    /* if its parser is an executor's, and its logs say; else 0 */
    bool is_piped;         /* so `bytes` is unknown */
    bool is_alone;         /* no other run has its location */
    bool owns_subfolders;  /* stray logs below its folder are its own, not further runs */

    /* What the parser learned while finding the run. */
    void *details;
    void (*free_details)(void *details);
} Source;

/*
 * Says that any logs with this uid are of this run. Call it with the source's own uid if no other
 * run can have that, and with the uid that each of its logs would have if it were found alone.
 * Where nothing proves it, the loader compares what two sets of logs say.
 */
void source_prove_by(Source *source, const char *uid);

/* Makes a file a main log, if it is a regular file. */
void source_watch_file(SourceFile *file);

void source_add_tag(Source *source, Span key, Span value);

/* What it is called if the user gives it a name, which the caller frees. */
NEVER_NULL char *source_name_as(const Source *source, const char *given);

/* The first file with that role, or null. */
const SourceFile *source_file(const Source *source, int role);

void source_free(Source *source);

#endif
