/*
 * parsers/api/screen.h: what judges a trace's calls as they stream by, when only anomalies are
 * kept. The loader implements it in SQL. A model stands for one function of one program.
 */
#ifndef PARSERS_API_SCREEN_H
#define PARSERS_API_SCREEN_H

#include "parsers/api/sink.h"

/* Bin n holds the exclusive times t for which n = floor(32 log2(1 + t / 1 ns)). */
#define BINS_PER_DOUBLING 32

typedef struct {
    Ident program, function;
    int32_t first_bin;
    ARRAY(int64_t) counts; /* of this trace's calls, by bin from that one */
    bool is_due;           /* to be fitted */

    /* What the screen has made of those, and of the calls of any other collectors. */
    int64_t calls;
    double median_ns, tail_ns;
    double cut_ns;      /* a slower call is an anomaly; infinite while none can be judged */
    int64_t beyond_cut; /* the calls in the bins that lie wholly above it */
} Model;

typedef ARRAY(Model) Models;

typedef struct {
    void *context;

    /* Fits the models that are due. */
    bool (*fit)(void *context, Sink *sink, Models *models, Error *error);
} Screen;

#endif
