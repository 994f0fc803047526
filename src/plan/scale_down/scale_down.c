/* Gives every node a verdict: finds the candidates, and hands them to each method of removal. */
#include "plan/limits.h"
#include "plan/scale_down/delete.h"
#include "plan/steps.h"

/* Pods go first to nodes that stay anyway, and last to the candidates that are likeliest to go. */
static void reorder_destinations(Planner *planner, Candidates candidates) {
    NodePlans destinations = {0};
    FOR_EACH (NodePlan *, destination, planner->destinations)
        if (planner_verdict(planner, (*destination)->node)->verdict)
            LIST_PUSH(planner->arena, destinations, *destination);
    for (size_t i = candidates.count; i-- > 0;)
        LIST_PUSH(planner->arena, destinations, candidates.items[i].host);
    planner_set_destinations(planner, destinations);
}

/* A node may outlast its removal by minutes, and must not count towards a minimum meanwhile. */
static void discount_leaving_nodes(Planner *planner) {
    FOR_EACH (const Node, node, planner->cluster->nodes)
        if (node_is_leaving(node) || planner_verdict(planner, node)->verdict == VERDICT_DRAINING)
            limits_count(planner->limits, node, -1);
}

void scale_down(Planner *planner) {
    discount_leaving_nodes(planner);
    Candidates candidates = candidates_find(planner);
    reorder_destinations(planner, candidates);
    delete_unneeded_nodes(planner, candidates);
}
