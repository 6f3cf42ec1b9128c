/* parsers/trace/ranks.h: traces that a run's ranks each write to a file, as in NAME-rank3.json. */
#ifndef PARSERS_TRACE_RANKS_H
#define PARSERS_TRACE_RANKS_H

#include "parsers/folder.h"

/* The digits after "rank" in a file's name. Empty if there are none. */
Span rank_in(Span name);

/* Of the folder's sources from `first` on, makes those one whose names differ only in the rank. */
void ranks_merge(Folder *folder, size_t first);

#endif
