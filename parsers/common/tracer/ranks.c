#include "parsers/common/tracer/ranks.h"

#include <ctype.h>

#include "base/clock.h"
#include "base/dict.h"

/* Ranks start and stop a little apart, and their hosts' clocks differ a little. */
#define LONGEST_GAP (10 * SECOND)

Span rank_in(Span name)
{
    const char *start = name.data;

    while (span_skip_past(&name, "rank")) {
        size_t count = 0;

        if (name.data - start > 4 && islower((unsigned char)name.data[-5]))
            continue; /* as in pagerank-8.json */
        if (name.length > 0 && strchr("-_.=", name.data[0]) != NULL)
            name = span_from(name, 1);
        while (count < name.length && is_digit(name.data[count]))
            count++;
        if (count > 0)
            return (Span){name.data, count};
    }
    return (Span){0};
}

/* What precedes "rank", or failing that the folder's name. */
static void name_after_all(Source *source, const Folder *folder)
{
    Span stem = span_of(source->name), rank = rank_in(stem);

    stem.length = span_is_empty(rank) ? stem.length : (size_t)(rank.data - stem.data);
    do {
        while (stem.length > 0 && strchr("-_.=", stem.data[stem.length - 1]) != NULL)
            stem.length--;
    } while (span_drop(&stem, "rank"));

    char *name = stem.length ? xstrndup(stem.data, stem.length) : xstrdup(folder->name);
    free(source->name);
    source->name = name;
}

/* A source of one file whose name has a rank. */
typedef struct {
    size_t source;   /* its index in the folder */
    int32_t pattern; /* shared by the names that differ only in the rank */
    int64_t number;
    RankContent content;
} Rank;

typedef ARRAY(Rank) Ranks;

static int by_pattern_and_start(const void *left, const void *right)
{
    const Rank *a = left, *b = right;

    if (a->pattern != b->pattern)
        return COMPARE(a->pattern, b->pattern);
    return COMPARE(a->content.first_ns, b->content.first_ns);
}

static int by_source(const void *left, const void *right)
{
    return COMPARE(((const Rank *)left)->source, ((const Rank *)right)->source);
}

/* Those whose name has a sibling, and whose content does not deny the name. */
static Ranks list_ranks(const Folder *folder, size_t first, RankSurvey *survey)
{
    Dict patterns = {0};
    ARRAY(size_t) sizes = {0};
    Ranks named = {0}, ranks = {0};

    for (size_t i = first; i < folder->sources.count; i++) {
        const char *name = folder->sources.items[i].files.items[0].name;
        Span digits = rank_in(span_of(name));
        Rank rank = {.source = i};

        if (!span_to_int(digits, &rank.number))
            continue;

        char *pattern =
            xasprintf("%.*s/%s", (int)(digits.data - name), name, digits.data + digits.length);
        rank.pattern = dict_add(&patterns, span_of(pattern), NULL);
        array_reach(&sizes, rank.pattern, 0);
        sizes.items[rank.pattern]++;
        array_push(&named, rank);
        free(pattern);
    }
    array_each(rank, &named) {
        if (sizes.items[rank->pattern] < 2)
            continue;
        rank->content = survey(folder->sources.items[rank->source].files.items);
        if (rank->content.stated_rank == NONE || rank->content.stated_rank == rank->number)
            array_push(&ranks, *rank);
    }
    dict_free(&patterns);
    free(sizes.items);
    free(named.items);
    return ranks;
}

/* How many of these, which are sorted, ran at the same time as the first. */
static size_t count_together(const Rank *ranks, size_t count)
{
    int64_t until_ns = ranks[0].content.last_ns;
    size_t together = 1;

    /* A file that has no events yet sorts first, and goes with whatever follows. */
    while (together < count && ranks[together].pattern == ranks[0].pattern &&
           (until_ns == NONE || ranks[together].content.first_ns - LONGEST_GAP <= until_ns))
        until_ns = later(until_ns, ranks[together++].content.last_ns);
    return together;
}

/* A sweep over a parameter named rank has numbers such as 4, 8 and 16, and may run all at once. */
static bool are_numbered_as_ranks(const Rank *ranks, size_t count)
{
    int64_t least = INT64_MAX, most = 0;
    bool all_state_it = true;

    for (size_t i = 0; i < count; i++) {
        least = earlier(least, ranks[i].number);
        most = later(most, ranks[i].number);
        all_state_it &= ranks[i].content.stated_rank != NONE;
    }
    return all_state_it || least == 0 || most - least < (int64_t)count;
}

/* Leaves the other source zeroed. */
static void move_file(Source *to, Source *from, const Folder *folder)
{
    if (to->files.count == 1)
        name_after_all(to, folder);
    array_push(&to->files, from->files.items[0]);
    to->bytes += from->bytes;
    /* That rank may have been loaded before the others were written. */
    source_prove_by(to, from->uid);
    from->files.count = 0;
    source_free(from);
}

void ranks_merge(Folder *folder, size_t first, RankSurvey *survey)
{
    Source *sources = folder->sources.items;
    Ranks ranks = list_ranks(folder, first, survey);

    if (ranks.count == 0)
        return;
    qsort(ranks.items, ranks.count, sizeof(Rank), by_pattern_and_start);
    for (size_t at = 0, count; at < ranks.count; at += count) {
        Rank *group = &ranks.items[at];

        count = count_together(group, ranks.count - at);
        qsort(group, count, sizeof(Rank), by_source);
        if (!are_numbered_as_ranks(group, count))
            continue;
        for (size_t i = 1; i < count; i++)
            move_file(&sources[group[0].source], &sources[group[i].source], folder);
    }

    size_t kept = first;
    for (size_t i = first; i < folder->sources.count; i++) {
        if (sources[i].parser != NULL)
            sources[kept++] = sources[i];
    }
    folder->sources.count = kept;
    free(ranks.items);
}
