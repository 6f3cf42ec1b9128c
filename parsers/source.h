/* parsers/source.h: one run as it lies on disk, found and identified but not yet parsed. */
#ifndef PARSERS_SOURCE_H
#define PARSERS_SOURCE_H

#include "base/error.h"
#include "base/span.h"

typedef struct Parser Parser;

typedef struct {
    int role;    /* which of the format's logs this is; the parser's own number */
    char *path;  /* to open it, which inside an archive is a temporary place */
    char *name;  /* for people and for the warehouse: the path from the run's folder */
    char *shown; /* for messages: the path as the user would write it */
    int64_t bytes;
    struct Reader *pipe; /* if it is one: it is open already, and can be read only once */
} SourceFile;

typedef struct {
    const Parser *parser;
    const char *system;
    const char *format_id; /* if set, a copy that was stored under another is read again */
    char *name;
    size_t top_length; /* of the start of `name` that --name replaces; 0 for all of it */
    char *uid;         /* from the content, so that a moved or grown copy is the same run */
    char *shown;       /* the run's folder or file as the user would write it */
    char *location;    /* the same, absolute */
    ARRAY(SourceFile) files;
    int64_t bytes;          /* of all files, decompressed; tells a longer copy from a shorter one */
    Strings tags;           /* keys and values in turn, which the logs or their folder imply */
    bool is_piped;          /* so `bytes` is unknown */
    bool is_known_by_start; /* its uid is lone_file_uid() of its first file */
    bool is_alone;          /* no other run has its location */
    bool owns_subfolders;   /* stray logs below its folder are its own, not further runs */

    /* What the parser learned while finding the run. */
    void *details;
    void (*free_details)(void *details);
} Source;

void source_add_tag(Source *source, Span key, Span value);

/* What it is called if the user gives it a name, which the caller frees. */
NEVER_NULL char *source_name_as(const Source *source, const char *given);

/* The first file with that role, or null. */
const SourceFile *source_file(const Source *source, int role);

void source_free(Source *source);

#endif
