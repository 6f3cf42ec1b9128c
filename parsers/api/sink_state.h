/*
 * parsers/api/sink_state.h: what the files of the sink share. No parser includes it.
 *
 *   sink.c         its life from start to finish, its failure, and what it says of the whole run
 *   sink_input.c   the file that is being read
 *   sink_tuples.c  idents, events and problems, made clean and free of secrets
 */
#ifndef PARSERS_API_SINK_STATE_H
#define PARSERS_API_SINK_STATE_H

#include "base/arena.h"
#include "base/dict.h"
#include "parsers/api/cycle.h"
#include "parsers/api/progress.h"
#include "parsers/api/sink.h"

#define PROBLEMS_SHOWN 5

/* Where an attribute's text lies in Sink.attr_text, which moves as it grows. */
typedef struct {
    size_t start, length;
} Extent;

struct Sink {
    const Source *source;
    SinkOutput output;
    SinkTotals totals;
    int64_t rejected_lines;
    char *not_utf8; /* the first file with such bytes, or null */
    bool failed;
    Error error;

    const SourceFile *file;
    Reader *reader;
    Ident file_ident;
    Line line;
    Tail tail;
    Progress progress;
    int64_t bytes_read;

    bool is_resumed, is_drafting;
    ARRAY(Reader *) readers; /* of a resumed parse, by file */
    int64_t drafts;          /* among the events of its totals */

    Dict idents;             /* "DOMAIN VALUE" */
    ARRAY(Ident) stored_ids; /* for each of those, the output's number or 0 */
    Ident stored_count;
    Dict masked_idents;           /* those that masking has changed, as they are stored */
    ARRAY(int32_t) masked_counts; /* how many idents have become each of those */
    Edges edges;

    TimeCensus census;
    Era era;
    int64_t previous_ns, latest_ns; /* of the events in that era */
    Place absurd_at;                /* the last place with a time outside it */

    ARRAY(Attr) attrs;
    ARRAY(Extent) attr_extents;
    Buffer attr_text;
    ARRAY(Pair) pairs;
    Arena event_texts; /* the masked name and pairs of the event that is being emitted */
    Buffer scratch, masked;
};

/* Ends the reading of the current file, if there is one. */
void sink_close_file(Sink *sink);

#endif
