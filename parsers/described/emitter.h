/*
 * parsers/described/emitter.h: turns facts into events. It numbers the tries, and fills in the
 * steps that a log leaves out, so that a format need say only what its lines say.
 */
#ifndef PARSERS_DESCRIBED_EMITTER_H
#define PARSERS_DESCRIBED_EMITTER_H

#include "parsers/common/tracer/tracer.h"
#include "parsers/described/matcher.h"
#include "parsers/described/namesakes.h"

typedef struct Subject Subject;

/* Set the sink and zero the rest. */
typedef struct {
    Sink *sink;
    ARRAY(Subject) subjects; /* by ident */
    Namesakes namesakes;
    Tracer tracer;
    int64_t tasks;
    bool has_edges, has_engine;
} Emitter;

/* Why a fact cannot be used, or null. */
const char *emitter_objection(const Fact *fact);

/* Adds one that can. If it has to leave out a value, it says why. */
const char *emitter_add(Emitter *emitter, const Matcher *matcher, const Fact *fact, Place place);

/* Emits what only the end of the log settles, and frees the emitter. */
void emitter_finish(Emitter *emitter);

#endif
