/* cli/preview.h: what `load --dry-run` shows of a run. */
#ifndef CLI_PREVIEW_H
#define CLI_PREVIEW_H

#include "parsers/api/parser.h"

/* Parses it, and tells its files and first events on standard error. */
bool preview_run(const Source *source, const ParseOptions *options, SinkTotals *totals,
                 Error *error);

#endif
