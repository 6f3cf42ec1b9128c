/* cli/collecting.h: `load --into`, with a process and a connection for each stream. */
#ifndef CLI_COLLECTING_H
#define CLI_COLLECTING_H

#include "cli/shared.h"
#include "loader/collector.h"

/* Collects the operands, which are streams or folders of them, and writes a row on the run. */
bool collect_operands(const Args *args, const CollectOptions *options, Writer *writer,
                      Error *error);

#endif
