/* Sets aside the waiting pods that need no new node: the ignored, and those that fit a node. */
#include <inttypes.h>

#include "base/text.h"
#include "plan/state.h"

PodVerdict *demand_serve(Planner *planner, Demand *demand, size_t count, const char *verdict) {
    Plan *plan = planner->plan;
    LIST_PUSH(planner->arena, plan->pod_verdicts,
              (PodVerdict){demand->pods->object_ids.items + demand->served, count, verdict});
    demand->served += count;
    return &plan->pod_verdicts.items[plan->pod_verdicts.count - 1];
}

void demand_serve_because(Planner *planner, Demand *demand, size_t count, const char *verdict,
                          Cause cause) {
    PodVerdict *served = demand_serve(planner, demand, count, verdict);
    LIST_PUSH(planner->arena, served->causes, cause);
}

static const char *explain_ignored(Arena *arena, const PodClass *pods) {
    if (text_equal(pods->ignore_reason, REASON_EXPENDABLE))
        return arena_format(arena, "its priority, %" PRId64 ", is below the cutoff",
                            pods->shape->needs->priority);
    if (text_equal(pods->ignore_reason, REASON_SCHEDULING_GATED))
        return "a scheduling gate holds it";
    if (text_equal(pods->ignore_reason, REASON_DAEMON_POD))
        return "it can run only on its own node";
    return "the scheduler has not marked it unschedulable";
}

static void place_on_present_nodes(Planner *planner, Demand *demand) {
    const Shape *shape = demand->pods->shape;
    for (size_t i = 0; i < planner->cluster->nodes.count && demand_waiting(demand); i++) {
        Slot *slot = planner->layout->slots.items[i];
        const Node *node = slot->node;
        if (!node->takes_pods || !fit_slot(shape, slot, NULL) ||
            fit_node(shape, node, NULL) == MATCH_NO)
            continue;
        size_t placed = 0;
        do
            layout_place(planner->layout, slot, shape);
        while (++placed < demand_waiting(demand) && fit_slot(shape, slot, NULL));
        demand_serve_because(
            planner, demand, placed, "fits",
            (Cause){node->group, REASON_FITS_NODE,
                    arena_format(planner->arena, "node %s has room for it", node->name->text)});
    }
}

void pending_sort_out(Planner *planner) {
    FOR_EACH (const PodClass, pods, planner->cluster->pending) {
        Demand demand = {pods};
        if (pods->ignore_reason)
            demand_serve_because(
                planner, &demand, demand_waiting(&demand), "ignored",
                (Cause){NULL, pods->ignore_reason, explain_ignored(planner->arena, pods)});
        place_on_present_nodes(planner, &demand);
        if (demand_waiting(&demand))
            LIST_PUSH(planner->arena, planner->demands, demand);
    }
}
