/* parsers/chrome/dialects.h: what some writers of Chrome traces mean by their events. */
#ifndef PARSERS_CHROME_DIALECTS_H
#define PARSERS_CHROME_DIALECTS_H

#include "base/json.h"

/* Whether a slice is no work of its own, but sums up or restates that of others. */
bool dialect_is_summary(const Json *event);

/* Whether an async event is really a call on its thread, whose end is the very next event. */
bool dialect_is_call(const Json *event);

#endif
