#include "fit/layout.h"

#include "fit/census.h"

static void count_move(Layout *layout, Move move) {
    const Needs *needs = move.shape->needs;
    FOR_EACH (const Request, request, needs->requests)
        move.slot->used[request->resource->index] += (uint64_t)(move.pods * request->amount);
    FOR_EACH (const Claim *, claim, needs->claims)
        layout->claim_users[(*claim)->index] += move.pods;
    census_count_move(layout->census, move);
}

static void make_move(Layout *layout, Move move) {
    count_move(layout, move);
    LIST_PUSH(layout->arena, move.slot->moves, move);
    LIST_PUSH(layout->arena, layout->moves[move.shape->index], move);
}

static void undo_move(Layout *layout, Move move) {
    count_move(layout, (Move){move.slot, move.shape, -move.pods});
    move.slot->moves.count--;
    layout->moves[move.shape->index].count--;
}

static void set_node(Layout *layout, Slot *slot, const Node *node) {
    census_count_slot(layout->census, slot, -1);
    slot->node = node;
    census_count_slot(layout->census, slot, +1);
}

Layout *layout_create(Arena *arena, const Cluster *cluster) {
    Layout *layout = ARENA_NEW(arena, Layout);
    *layout = (Layout){arena, cluster, .moves = ARENA_ARRAY(arena, Moves, cluster->shapes.count),
                       .claim_users = ARENA_ARRAY(arena, int, cluster->claim_count)};
    layout->census = census_create(layout);
    FOR_EACH (const Node, node, cluster->nodes) {
        Slot *slot = layout_add_node(layout, node, (Daemons){0});
        FOR_EACH (const Pod, pod, node->pods)
            if (!pod_is_expendable(pod))
                make_move(layout, (Move){slot, pod->shape, 1});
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
    census_count_slot(layout->census, slot, +1);
    LIST_PUSH(layout->arena, layout->slots, slot);
    LIST_PUSH(layout->arena, layout->changes, (LayoutChange){{slot}});
    FOR_EACH (const Daemon, daemon, daemons)
        layout_place(layout, slot, daemon->shape);
    return slot;
}

void layout_swap_node(Layout *layout, Slot *slot, const Node *node) {
    LIST_PUSH(layout->arena, layout->changes, (LayoutChange){{slot}, slot->node});
    set_node(layout, slot, node);
}

static void log_move(Layout *layout, Move move) {
    make_move(layout, move);
    LIST_PUSH(layout->arena, layout->changes, (LayoutChange){move});
}

void layout_place(Layout *layout, Slot *slot, const Shape *shape) {
    log_move(layout, (Move){slot, shape, +1});
}

void layout_evict(Layout *layout, Slot *slot, const Shape *shape) {
    log_move(layout, (Move){slot, shape, -1});
}

size_t layout_mark(const Layout *layout) {
    return layout->changes.count;
}

void layout_rewind(Layout *layout, size_t mark) {
    while (layout->changes.count > mark) {
        LayoutChange change = layout->changes.items[--layout->changes.count];
        if (change.move.shape) {
            undo_move(layout, change.move);
        } else if (change.old_node) {
            set_node(layout, change.move.slot, change.old_node);
        } else {
            census_count_slot(layout->census, change.move.slot, -1);
            layout->slots.count--;
            LIST_PUSH(layout->arena, layout->spare_slots, change.move.slot);
        }
    }
}
