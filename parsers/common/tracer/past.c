#include "parsers/common/tracer/past.h"

static int by_branch(const void *a, const void *b)
{
    return COMPARE(((const PastCalls *)a)->branch, ((const PastCalls *)b)->branch);
}

static int by_end(const void *a, const void *b)
{
    return COMPARE(((const PastCalls *)a)->to_ns, ((const PastCalls *)b)->to_ns);
}

/* Leaves one entry for each path among all but the `recent` last. */
static void merge_older(Past *past, size_t recent)
{
    PastCalls *entries = past->entries.items;
    size_t older = past->entries.count - recent, count = 1;

    qsort(entries, older, sizeof(*entries), by_branch);
    for (size_t i = 1; i < older; i++) {
        PastCalls *last = &entries[count - 1];

        if (entries[i].branch != last->branch) {
            entries[count++] = entries[i];
            continue;
        }
        last->from_ns = earlier(last->from_ns, entries[i].from_ns);
        last->to_ns = later(last->to_ns, entries[i].to_ns);
        last->tally.calls += entries[i].tally.calls;
        last->tally.inclusive_ns += entries[i].tally.inclusive_ns;
        last->tally.exclusive_ns += entries[i].tally.exclusive_ns;
    }
    qsort(entries, count, sizeof(*entries), by_end);
    memmove(entries + count, entries + older, recent * sizeof(*entries));
    past->entries.count = count + recent;
    past->merged = count;
}

void past_add(Past *past, const Call *call, size_t room)
{
    PastCalls entry = {call->record.time_ns,
                       call->record.time_ns + call->dur_ns,
                       call->branch,
                       {1, call->dur_ns, call_exclusive_ns(call)}};

    past->is_needed |= call->record.type == RECORD_SLICE;
    if (!past->is_needed || call->branch == BRANCH_LEFT_OUT) {
        past->has_forgotten = true;
        past->forgotten_until_ns = entry.to_ns;
        return;
    }
    array_push(&past->entries, entry);
    if (past->entries.count > 2 * past->merged + room)
        merge_older(past, room / 2);
}

static size_t first_after(const Past *past, int64_t time_ns)
{
    size_t first = past->entries.count;

    for (; first > 0; first--) {
        const PastCalls *entry = &past->entries.items[first - 1];

        if (entry->to_ns <= time_ns && entry->from_ns < time_ns)
            break;
    }
    return first;
}

bool past_can_place(const Past *past, const Record *slice)
{
    int64_t end_ns = slice->time_ns + slice->dur_ns;

    for (size_t i = first_after(past, slice->time_ns); i < past->entries.count; i++) {
        const PastCalls *entry = &past->entries.items[i];

        if (entry->from_ns < slice->time_ns || (entry->from_ns < end_ns && entry->to_ns > end_ns))
            return false;
    }
    return !past->has_forgotten || past->forgotten_until_ns <= slice->time_ns;
}

Adoption past_adopt(Past *past, Tree *tree, const Call *late)
{
    Adoption adoption = {0};
    ARRAY(Ident) functions = {0}; /* of a path below the late call's caller, the last first */

    if (late->branch == BRANCH_LEFT_OUT)
        return adoption;

    int32_t caller = tree_at(tree, late->branch)->caller;
    for (size_t i = first_after(past, late->record.time_ns); i < past->entries.count; i++) {
        PastCalls *entry = &past->entries.items[i];
        size_t same_function = 0;

        functions.count = 0;
        for (int32_t at = entry->branch; at != caller && at > BRANCH_ROOT;
             at = tree_at(tree, at)->caller) {
            array_push(&functions, tree_at(tree, at)->function);
            same_function += *array_last(&functions) == late->record.name;
        }
        if (functions.count == 0 || entry->from_ns >= late->record.time_ns + late->dur_ns)
            continue;
        if (functions.count == 1)
            adoption.inner_ns += entry->tally.inclusive_ns;
        if (same_function == 1 && functions.items[0] == late->record.name)
            adoption.same_function_ns += entry->tally.inclusive_ns;
        tree_add(tree, entry->branch, entry->tally, -1);
        for (entry->branch = late->branch; functions.count > 0; functions.count--)
            entry->branch = tree_branch(tree, entry->branch, *array_last(&functions));
        tree_add(tree, entry->branch, entry->tally, 1);
    }
    free(functions.items);
    return adoption;
}
