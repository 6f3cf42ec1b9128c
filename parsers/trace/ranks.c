#include "parsers/trace/ranks.h"

#include <ctype.h>

#include "base/dict.h"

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

static void move_file(Source *to, Source *from, const Folder *folder)
{
    if (to->files.count == 1)
        name_after_all(to, folder);
    array_push(&to->files, from->files.items[0]);
    to->bytes += from->bytes;
    from->files.count = 0;
    source_free(from);
}

void ranks_merge(Folder *folder, size_t first)
{
    Source *sources = folder->sources.items;
    Dict patterns = {0}; /* numbers the sources that stay */
    size_t count = folder->sources.count;

    for (size_t i = first; i < count; i++) {
        const char *name = sources[i].files.items[0].name;
        Span rank = rank_in(span_of(name));
        char *pattern = span_is_empty(rank) ? xstrdup(name)
                                            : xasprintf("%.*s/%s", (int)(rank.data - name), name,
                                                        rank.data + rank.length);
        bool added;
        Source *own = &sources[first + (size_t)dict_add(&patterns, span_of(pattern), &added) - 1];

        if (added)
            *own = sources[i];
        else
            move_file(own, &sources[i], folder);
        free(pattern);
    }
    folder->sources.count = first + patterns.keys.count;
    dict_free(&patterns);
}
