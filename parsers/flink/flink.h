/* parsers/flink/flink.h: the archive that Flink's job manager writes for each finished job. */
#ifndef PARSERS_FLINK_FLINK_H
#define PARSERS_FLINK_FLINK_H

#include "parsers/api/parser.h"

extern const Parser flink_parser;

#endif
