/* The scheduler's question: may this pod run on this node? */
#pragma once

#include "fit/layout.h"

/* Why not. Set `arena`; the rest is filled in by the first rule that refuses. */
typedef struct {
    Arena *arena;
    const char *reason, *detail;
} Refusal;

/* `refusal` may be NULL in both, which spares the wording. */

/* The rules that look only at what a node is. The answer holds for every copy of a template. */
Match fit_node(const Shape *shape, const Node *node, Refusal *refusal);

/* The rules that depend on the pods already placed. */
bool fit_slot(const Shape *shape, const Slot *slot, Refusal *refusal);
