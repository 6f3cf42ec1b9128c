/*
 * parsers/api/sink.h: all that a parser sees of the world. It reads lines from the sink and gives
 * it tuples; a SinkOutput behind the sink stores or prints them. The sink makes every text valid
 * UTF-8 on the way, and masks the secrets in it.
 *
 * A failure sticks: from then on no line is read and no tuple is passed on, and sink_finish()
 * reports it. So a parser has no errors to check.
 */
#ifndef PARSERS_API_SINK_H
#define PARSERS_API_SINK_H

#include "input/reader.h"
#include "parsers/api/era.h"
#include "parsers/api/source.h"
#include "parsers/api/tuple.h"

typedef struct Sink Sink;

/* ---- For parsers ---- */

/* Starts on a file, and closes the one before. */
void sink_open(Sink *sink, const SourceFile *file);

/* The open file's next line, blank or not. False at its end. */
bool sink_next_line(Sink *sink, Line *line);

/* Goes on with some lines of the open file, which must not be compressed. */
void sink_select(Sink *sink, LineRange range);

/* All of the open file as one text, which lasts until the next is opened. */
Span sink_text_of_file(Sink *sink);

/* As reader_more_bytes(), for the open file. Start with `rest` empty. */
bool sink_more_bytes(Sink *sink, Span *rest);

/* From now on, sink_more_bytes() waits for bytes that are yet to be written. */
void sink_tail(Sink *sink, Tail tail);

/* The line that was read last. */
Place sink_place(const Sink *sink);
Place sink_place_in(Sink *sink, const SourceFile *file, int32_t line);

/* Records that the line read last is skipped, and why. */
void sink_reject(Sink *sink, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same for any line. */
void sink_reject_line(Sink *sink, const SourceFile *file, Line line, const char *reason);

/* The same where only its place is known. */
void sink_reject_at(Sink *sink, Place place, const char *reason);

/* Records that one value of a line is left out, and why. The rest of the line counts. */
void sink_reject_value(Sink *sink, const SourceFile *file, Line line, const char *reason);

/* The dictionary entry for `value` in a domain such as "task". Stored once an event uses it. */
Ident sink_ident(Sink *sink, const char *domain, Span value);
Ident sink_numbered(Sink *sink, const char *domain, int64_t number);
Span sink_ident_value(const Sink *sink, Ident ident);

/* The output's number for an ident, which from now on counts as used. */
Ident sink_stored_ident(Sink *sink, Ident ident);

/* These add an attribute to the next event. `key` is not copied. NAN adds nothing. */
void sink_text(Sink *sink, Span key, Span text);
void sink_text_if_any(Sink *sink, const char *key, Span text);
void sink_number(Sink *sink, Span key, double number);
void sink_exact(Sink *sink, Span key, int64_t number); /* as text, which keeps all its digits */

/* An attempt.start or attempt.reported with a length becomes two events, one for each step. */
void sink_emit(Sink *sink, const Event *event);

/* A fact about the whole run, for run.info. */
void sink_setting(Sink *sink, const char *key, Span value);

/*
 * Tells the user something about the logs as a whole, now and in run.notes. SQL may look for the
 * topic: docs/vocabulary.md lists those that it knows.
 */
void sink_note(Sink *sink, const char *topic, const char *format, ...) PRINTF_LIKE(3, 4);

/* The same for what is no fault, and so is told only where it matters. */
void sink_remark(Sink *sink, const char *topic, const char *text);

/* Gives up on the run. */
void sink_fail(Sink *sink, const Error *error);

/* The same, so that it is read again with ParseOptions.sorts_first. */
void sink_fail_unsorted(Sink *sink);

/* For a loop that reads by other means than the sink's. */
bool sink_has_failed(const Sink *sink);

typedef struct {
    Span file;
    int32_t line;
    Span reason;
    Span text;
} Problem;

/* Passes on a problem that an earlier parse recorded. */
void sink_problem(Sink *sink, Problem problem);

/* ---- For a parse that is resumed: see resumed.h ---- */

/* In such a parse, a file is opened where it was left, and a line is given only once it has ended.
 */
bool sink_is_resumed(const Sink *sink);

/* The line that was read last is left for the next reading. */
void sink_unread_line(Sink *sink);

/* Whether the events from now on are drafts. Problems are not recorded meanwhile. */
void sink_draft(Sink *sink, bool is_drafting);
bool sink_is_drafting(const Sink *sink);

/* Gives up, since the logs cannot be read in this way, or revise what was given as settled. */
void sink_start_over(Sink *sink);

/* ---- For outputs ---- */

/*
 * An output sees idents numbered 1, 2, 3... in the order that events first use them, each before
 * that event. A null function is passed over.
 */
typedef struct {
    void *context;
    bool (*ident)(void *context, Ident id, Span domain, Span value, Error *error);
    bool (*event)(void *context, const Event *event, Error *error);
    bool (*problem)(void *context, const Problem *problem, Error *error);
} SinkOutput;

typedef struct {
    int64_t events;
    int64_t problems;
    int64_t bytes;        /* that were read */
    bool needs_sorting;   /* it failed only for want of ParseOptions.sorts_first */
    bool must_start_over; /* or only by sink_start_over() */
    Era era;              /* if it is bounded, parse again with this as ParseOptions.era */
} SinkTotals;

/* Notes, the first problems and a progress bar go to standard error. */
Sink *sink_new(const Source *source, SinkOutput output);

/* From now on, a time outside the era is left out and recorded as a problem. */
void sink_keep_to_era(Sink *sink, Era era);

/* Each reading of a resumed parse lies between these two. The totals are of all so far. */
void sink_resume(Sink *sink, const Source *source, SinkOutput output);
bool sink_pause(Sink *sink, SinkTotals *totals, Error *error);

/* Frees the sink. False if anything failed since it was made. */
bool sink_finish(Sink *sink, SinkTotals *totals, Error *error);

#endif
