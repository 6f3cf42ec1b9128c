#include "loader/tracking.h"

#include "base/clock.h"

/* Logs of this size are parsed whole in a few milliseconds, which leaves nothing approximate. */
#define LARGEST_PARSED_WHOLE ((int64_t)1 << 20)

static void stop_parse(Tracking *tracking)
{
    resumed_stop(tracking->parse);
    tracking->parse = NULL;
}

bool tracking_parse(Tracking *tracking, const Source *source, const ParseOptions *options,
                    SinkOutput output, SinkTotals *totals, Error *error)
{
    bool goes_on = tracking->ledger.is_resumed;
    ParseOptions own = *options;

    own.restarts = tracking->restarts;
    if (!goes_on)
        stop_parse(tracking);
    /* Most runs have ended when they are first seen. */
    if (!goes_on && tracking->resumes_above > 0 && source->bytes > tracking->resumes_above)
        tracking->parse = resumed_start(source, &own);
    tracking->resumes_above = later(tracking->resumes_above, LARGEST_PARSED_WHOLE);
    ledger_begin(&tracking->ledger, tracking->parse != NULL);
    if (tracking->parse == NULL)
        return parser_run(source, options, output, totals, error);

    bool ok = resumed_read_on(tracking->parse, source, output, totals, error);
    if (!ok)
        stop_parse(tracking);
    /* If even a first reading fails, it is these logs that do not suit, for now. */
    if (totals->must_start_over && !goes_on)
        tracking->resumes_above = 2 * source->bytes;
    tracking->restarts += totals->must_start_over && goes_on;
    return ok;
}

void tracking_free(Tracking *tracking)
{
    stop_parse(tracking);
    ledger_free(&tracking->ledger);
    log_digests_forget(&tracking->digests);
    *tracking = (Tracking){0};
}
