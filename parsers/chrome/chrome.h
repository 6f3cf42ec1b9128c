/* parsers/chrome/chrome.h: Chrome's trace events, as browsers, PyTorch and many profilers write
 * them. */
#ifndef PARSERS_CHROME_CHROME_H
#define PARSERS_CHROME_CHROME_H

#include "parsers/api/parser.h"
#include "parsers/common/tracer/ranks.h"

extern const Parser chrome_parser;

/* Reads a file's time span and rank, to tell whether it belongs to one run with its neighbours. */
RankSurvey chrome_survey;

#endif
