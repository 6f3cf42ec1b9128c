/*
 * parsers/api/secrets.h: takes credentials out of a log's text. The sink passes every text through
 * here, so a parser needs no such code of its own.
 *
 *     https://ana:pw@host/path?sig=abc    becomes    https://host/path
 *     API_KEY=abc run --password abc      becomes    API_KEY=*** run --password ***
 *     {"token": "abc"}                    becomes    {"token": "***"}
 *
 * Masking a text a second time changes nothing.
 */
#ifndef PARSERS_API_SECRETS_H
#define PARSERS_API_SECRETS_H

#include "base/buffer.h"

#define SECRET_MASK "***"

/* Whether a variable, flag or setting with this name holds a key, a token, a secret or a password.
 */
bool secrets_are_named_by(Span name);

/* A quick test. If it is false, masking would leave the text as it is. */
bool secrets_may_be_in(Span text);

/* Appends the text without its secrets. */
void secrets_add_masked(Buffer *out, Span text);

#endif
