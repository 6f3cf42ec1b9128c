#include "parsers/api/cycle.h"

typedef struct {
    uint32_t next_edge; /* from 1; of those that have not been followed yet */
    bool is_seen, is_on_path;
} Node;

/* Goes down from the last node of the path until it meets the path again, or the path is empty. */
static void search(const Edges *edges, const uint32_t *next, Node *nodes, Idents *path)
{
    while (path->count > 0) {
        Node *own = &nodes[*array_last(path)];
        uint32_t edge = own->next_edge;

        own->is_seen = true;
        own->is_on_path = edge != 0;
        if (edge == 0) {
            path->count--;
            continue;
        }
        own->next_edge = next[edge];

        Ident child = edges->items[edge - 1].child;
        if (nodes[child].is_on_path) {
            size_t first = 0;

            while (path->items[first] != child)
                first++;
            path->count -= first;
            memmove(path->items, path->items + first, path->count * sizeof(Ident));
            return;
        }
        if (!nodes[child].is_seen)
            array_push(path, child);
    }
}

Idents cycle_among(const Edges *edges, size_t last)
{
    Idents path = {0};

    if (edges->count == 0)
        return path;

    Node *nodes = xcalloc(last + 1, sizeof(*nodes));
    uint32_t *next = xcalloc(edges->count + 1, sizeof(*next));
    for (uint32_t edge = 1; edge <= edges->count; edge++) {
        Node *parent = &nodes[edges->items[edge - 1].parent];

        next[edge] = parent->next_edge;
        parent->next_edge = edge;
    }
    for (size_t root = 1; root <= last && path.count == 0; root++) {
        if (!nodes[root].is_seen) {
            array_push(&path, (Ident)root);
            search(edges, next, nodes, &path);
        }
    }
    free(nodes);
    free(next);
    return path;
}
