/* parsers/wfformat/wfformat.h: WfCommons' workflow instances, in WfFormat 1.5. */
#ifndef PARSERS_WFFORMAT_WFFORMAT_H
#define PARSERS_WFFORMAT_WFFORMAT_H

#include "base/json.h"
#include "parsers/api/parser.h"

extern const Parser wfformat_parser;

/* Whether it has the members and types that the schema requires. The error names the first not. */
bool wfformat_check(const Json *instance, Error *error);

/* Appends an instance of a version before 1.5 as one of 1.5. False if it is no such instance. */
bool wfformat_update(const Json *instance, Buffer *text);

#endif
