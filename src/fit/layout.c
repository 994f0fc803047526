#include "fit/layout.h"

static void count_pod(Slot *slot, const Shape *shape, int pods) {
    FOR_EACH (const Request, request, shape->needs->requests)
        slot->used[request->resource->index] += (uint64_t)(pods * request->amount);
}

Layout *layout_create(Arena *arena, const Cluster *cluster) {
    Layout *layout = ARENA_NEW(arena, Layout);
    *layout = (Layout){arena, cluster};
    FOR_EACH (const Node, node, cluster->nodes) {
        Slot *slot = layout_add_node(layout, node, (Daemons){0});
        FOR_EACH (const Pod, pod, node->pods)
            if (!pod->is_expendable)
                count_pod(slot, pod->shape, 1);
    }
    return layout;
}

Slot *layout_add_node(Layout *layout, const Node *node, Daemons daemons) {
    Slot *slot;
    if (layout->spare_slots.count) {
        slot = layout->spare_slots.items[--layout->spare_slots.count];
    } else {
        slot = ARENA_NEW(layout->arena, Slot);
        slot->used =
            ARENA_ARRAY(layout->arena, uint64_t, symbols_count(&layout->cluster->resources));
    }
    slot->index = layout->slots.count;
    slot->node = node;
    LIST_PUSH(layout->arena, layout->slots, slot);
    LIST_PUSH(layout->arena, layout->changes, (LayoutChange){slot});
    FOR_EACH (const Daemon, daemon, daemons)
        layout_place(layout, slot, daemon->shape);
    return slot;
}

void layout_place(Layout *layout, Slot *slot, const Shape *shape) {
    count_pod(slot, shape, 1);
    LIST_PUSH(layout->arena, layout->changes, (LayoutChange){slot, shape});
}

size_t layout_mark(const Layout *layout) {
    return layout->changes.count;
}

void layout_rewind(Layout *layout, size_t mark) {
    while (layout->changes.count > mark) {
        LayoutChange change = layout->changes.items[--layout->changes.count];
        if (change.shape) {
            count_pod(change.slot, change.shape, -1);
        } else {
            layout->slots.count--;
            LIST_PUSH(layout->arena, layout->spare_slots, change.slot);
        }
    }
}
