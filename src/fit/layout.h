/* A simulated cluster: which pods are where. Whatever is done to it can be undone, so a trial
 * costs what it changes and not a copy of the cluster. */
#pragma once

#include "model/cluster.h"

/* A node in the simulation. Many slots may be copies of one template. */
typedef struct {
    size_t index;
    const Node *node;
    uint64_t *used; /* by resource index; unsigned, so that undoing an absurd request is exact */
} Slot;
typedef LIST(Slot *) Slots;

typedef struct {
    Slot *slot;
    const Shape *shape; /* NULL if the slot itself was added */
} LayoutChange;

typedef struct {
    Arena *arena;
    const Cluster *cluster;
    Slots slots; /* the real nodes first, in the cluster's order */
    Slots spare_slots;
    LIST(LayoutChange) changes;
} Layout;

/* Starts with the real nodes and their pods. An expendable pod takes no room. */
Layout *layout_create(Arena *arena, const Cluster *cluster);

Slot *layout_add_node(Layout *layout, const Node *node, Daemons daemons);
void layout_place(Layout *layout, Slot *slot, const Shape *shape);

size_t layout_mark(const Layout *layout);
void layout_rewind(Layout *layout, size_t mark);
