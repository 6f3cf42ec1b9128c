/* parsers/tau/tau.h: TAU's profiles, its own traces, and its ADIOS2 streams. See docs/functions.md.
 */
#ifndef PARSERS_TAU_TAU_H
#define PARSERS_TAU_TAU_H

#include "parsers/api/parser.h"
#include "parsers/common/tracer/tracer.h"

extern const Parser tau_parser;

/* The roles of its files. The formats are in order of preference. */
typedef enum {
    TAU_TRACE,
    TAU_STREAM, /* a BP3 file, the md.idx of a BP folder, or for a feed, that folder or NAME.sst */
    TAU_PROFILE,
    TAU_FORMATS,
    TAU_EVENT_NAMES,
    TAU_STREAM_PART,
} TauRole;

bool tau_wants(Span name, Span head);
void tau_find(Folder *folder);

/* The numbers in a name such as profile.NODE.CONTEXT.THREAD, after `prefix`. */
bool tau_numbers_in(Span name, const char *prefix, int64_t numbers[3]);

typedef struct {
    Ident program;
    int32_t rank, context, thread;
} TauThread;

typedef struct {
    Sink *sink;
    Tracer tracer;
    Lanes lanes;
    Dict threads; /* numbers each TauThread as its lane */
    Buffer pid;
    bool has_version;
} Tau;

Lane tau_lane(Tau *tau, TauThread thread);

/* Keeps what says where and with what a rank ran. The rest may hold a command line's secrets. */
void tau_add_metadata(Tau *tau, TauThread thread, Span key, Span value);

/* Takes metadata that is written as a counter named "KEY | VALUE". False for a real counter. */
bool tau_take_metadata(Tau *tau, TauThread thread, Span name);

/* Once all lanes are known. */
void tau_name_programs(Tau *tau);

void tau_read_profiles(Tau *tau, const Source *source);
void tau_read_traces(Tau *tau, const Source *source);
void tau_read_streams(Tau *tau, const Source *source);

#endif
