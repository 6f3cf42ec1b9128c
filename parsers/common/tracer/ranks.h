/* parsers/common/tracer/ranks.h: traces that a run's ranks each write to a file, as in
 * NAME-rank3.json. */
#ifndef PARSERS_COMMON_TRACER_RANKS_H
#define PARSERS_COMMON_TRACER_RANKS_H

#include "parsers/api/folder.h"
#include "parsers/api/tuple.h"

/* The digits after "rank" in a file's name. Empty if there are none. */
Span rank_in(Span name);

/* What a file's content says about the run that it is of. What it does not say is NONE. */
typedef struct {
    int64_t first_ns, last_ns;
    int64_t stated_rank;
} RankContent;

typedef RankContent RankSurvey(const SourceFile *file);

/*
 * Of the folder's sources from `first` on, makes those one whose names differ only in the rank and
 * whose content agrees: they ran at the same time, and either state their ranks, or are numbered
 * from 0 or with no gap.
 */
void ranks_merge(Folder *folder, size_t first, RankSurvey *survey);

#endif
