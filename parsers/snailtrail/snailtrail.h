/* parsers/snailtrail/snailtrail.h: SnailTrail's traces of activities and messages, in MessagePack.
 */
#ifndef PARSERS_SNAILTRAIL_SNAILTRAIL_H
#define PARSERS_SNAILTRAIL_SNAILTRAIL_H

#include "parsers/api/parser.h"

extern const Parser snailtrail_parser;

#endif
