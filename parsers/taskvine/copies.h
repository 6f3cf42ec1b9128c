/*
 * parsers/taskvine/copies.h: follows each copy of a file from its request through its arrival to
 * its removal, and emits replicas and transfers as it goes.
 *
 * transactions has exact times, but no requests, sources or removals. Its records wait in
 * VineRun.movements and are replayed in step with debug, which supplies the rest.
 */
#ifndef PARSERS_TASKVINE_COPIES_H
#define PARSERS_TASKVINE_COPIES_H

#include "parsers/taskvine/model.h"

Copies *copies_new(void);

/* Replays the movements that transactions has up to and including that line. */
void copies_replay(VineRun *run, int32_t line);

/*
 * The arrival in transactions that a line of debug repeats, or null. Those before it are replayed,
 * and it is left for the caller to pass to copies_arrive().
 */
const Movement *copies_take_arrival(VineRun *run, int32_t worker, Ident file, int64_t start_ns);

/* The manager tells a worker to fetch a file, from a worker or an endpoint. */
void copies_request(VineRun *run, int32_t worker, Ident file, Ident source, int64_t bytes,
                    Stamp at);

/* A worker now has a file that it fetched, or else made or found. */
void copies_arrive(VineRun *run, const Movement *arrival, bool was_fetched);

/* A put or a get by the manager. */
void copies_move(VineRun *run, const Movement *movement);

void copies_fail(VineRun *run, int32_t worker, Ident file, Span cause, Stamp at);
void copies_unlink(VineRun *run, int32_t worker, Ident file, Stamp at);
void copies_leave(VineRun *run, int32_t worker, Stamp at);

/* For a resumed parse. Each reading starts with the first of these. */
void copies_resume(VineRun *run);

/* Replays those before a time, and later ones for as long as they need no more records. */
void copies_replay_before(VineRun *run, int64_t ns);

/* Emits what is in flight as open, and keeps it. */
void copies_draft(VineRun *run);

/* Replays the rest, emits what is still in flight as open, and frees run->copies. */
void copies_finish(VineRun *run);

#endif
