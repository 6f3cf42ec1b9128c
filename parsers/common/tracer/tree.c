#include "parsers/common/tracer/tree.h"

#include "parsers/api/feed.h"

Branch *tree_at(const Tree *tree, int32_t branch)
{
    return branch > BRANCH_ROOT ? &tree->branches.items[branch - 1] : NULL;
}

int32_t tree_branch(Tree *tree, int32_t caller, Ident function)
{
    int32_t key[] = {caller, function}, branch = dict_find(&tree->keys, DICT_KEY(key));

    if (branch != 0)
        return branch;
    tree->is_full |= tree->branches.count == MOST_BRANCHES;
    if (tree->is_full || caller == BRANCH_LEFT_OUT || function == 0)
        return BRANCH_LEFT_OUT;

    uint64_t parts[] = {caller == BRANCH_ROOT ? 0 : tree_at(tree, caller)->hash,
                        hash_bytes(sink_ident_value(tree->sink, function))};
    array_push(&tree->branches, (Branch){caller, function, hash_bytes(DICT_KEY(parts)) >> 1});
    return dict_add(&tree->keys, DICT_KEY(key), NULL);
}

void tree_add(Tree *tree, int32_t branch, Tally tally, int sign)
{
    Branch *own = tree_at(tree, branch);

    if (own == NULL)
        return;
    own->ended.calls += sign * tally.calls;
    own->ended.inclusive_ns += sign * tally.inclusive_ns;
    own->ended.exclusive_ns += sign * tally.exclusive_ns;
    own->is_changed = true;
}

void tree_add_call(Tree *tree, const Call *call, int sign)
{
    Branch *own = tree_at(tree, call->branch);

    if (call->dur_ns != NONE) {
        tree_add(tree, call->branch, (Tally){1, call->dur_ns, call_exclusive_ns(call)}, sign);
    } else if (own != NULL) {
        own->open_calls += sign;
        own->open_starts_ns += (uint64_t)(sign * call->record.time_ns);
        own->is_changed = true;
    }
}

void tree_emit(Tree *tree, int64_t last_ns)
{
    array_each(branch, &tree->branches) {
        Event event = event_new("runsilo.total", KIND_PATH_TOTAL, NONE, (Place){0});
        uint64_t open_ns =
            (uint64_t)branch->open_calls * (uint64_t)last_ns - branch->open_starts_ns;

        if (!branch->is_changed)
            continue;
        branch->is_changed = false;
        event.slot = feed_slot(SLOT_OF_BRANCH, branch - tree->branches.items);
        event.seq = (int64_t)branch->hash;
        if (branch->caller != BRANCH_ROOT)
            event.ref = (int64_t)tree_at(tree, branch->caller)->hash;
        event.data = branch->function;
        event.value = (double)branch->ended.exclusive_ns;
        sink_number(tree->sink, span_of("calls"), (double)branch->ended.calls);
        sink_number(tree->sink, span_of("inclusive"), (double)branch->ended.inclusive_ns);
        if (branch->open_calls > 0) {
            sink_number(tree->sink, span_of("open_calls"), (double)branch->open_calls);
            sink_number(tree->sink, span_of("open_for"), (double)open_ns);
        }
        sink_emit(tree->sink, &event);
    }
}

void tree_free(Tree *tree)
{
    dict_free(&tree->keys);
    free(tree->branches.items);
}
