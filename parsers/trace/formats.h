/* parsers/trace/formats.h: traces of activities and messages, each a run in one file. */
#ifndef PARSERS_TRACE_FORMATS_H
#define PARSERS_TRACE_FORMATS_H

#include "parsers/api/parser.h"
#include "parsers/common/tracer/ranks.h"

extern const Parser snailtrail_parser, chrome_parser, xplane_parser;

#define NO_MESSAGES_NOTE \
    "the log has no message times, so critical participation does not apply; busy shares do"

RankSurvey chrome_survey;

#endif
