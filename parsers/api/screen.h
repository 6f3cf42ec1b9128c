/*
 * parsers/api/screen.h: what judges a trace's calls as they stream by, when only anomalies are
 * kept. The loader implements it in SQL. A model stands for one function of one program.
 */
#ifndef PARSERS_API_SCREEN_H
#define PARSERS_API_SCREEN_H

#include <stdint.h>

#include "base/error.h"

typedef struct {
    int32_t model; /* from 1 */
    int64_t exclusive_ns;
} Sample;

typedef struct {
    int32_t number;
    int64_t calls;
    double median_ns, tail_ns;
} Model;

typedef ARRAY(Sample) Samples;
typedef ARRAY(size_t) Positions;
typedef ARRAY(Model) Models;

typedef struct {
    void *context;
    size_t batch; /* how many samples it wants at a time, which may grow */

    /* Starts to add samples to their models, which goes on while the next are read. */
    bool (*submit)(void *context, const Samples *samples, Error *error);

    /* Waits for that, and appends the positions of the samples that are worth keeping. */
    bool (*collect)(void *context, Positions *kept, Error *error);

    /* Appends the models as they stand. */
    bool (*list)(void *context, Models *models, Error *error);
} Screen;

#endif
