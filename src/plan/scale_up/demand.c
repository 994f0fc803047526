#include "plan/scale_up/demand.h"

PodVerdict *demand_serve(Planner *planner, Demand *demand, size_t count, Verdict verdict) {
    Plan *plan = planner->plan;
    LIST_PUSH(planner->arena, plan->pod_verdicts,
              (PodVerdict){demand_next(demand), count, verdict,
                           .unfit = verdict == VERDICT_SCALE_UP ? demand->unfit : (PodCauses){0}});
    demand->served += count;
    return &plan->pod_verdicts.items[plan->pod_verdicts.count - 1];
}

static bool continues(const PodVerdict *last, const Demand *demand, PodCause cause) {
    const PodCause *other = last->causes.items;
    return last->first + last->pods == demand_next(demand) && demand->served &&
           last->causes.count == 1 && other->group == cause.group &&
           cause_equal(other->cause, cause.cause);
}

void demand_serve_because(Planner *planner, Demand *demand, size_t count, Verdict verdict,
                          PodCause cause) {
    size_t verdicts = planner->plan->pod_verdicts.count;
    if (verdicts && continues(&planner->plan->pod_verdicts.items[verdicts - 1], demand, cause)) {
        planner->plan->pod_verdicts.items[verdicts - 1].pods += count;
        demand->served += count;
        return;
    }
    PodVerdict *served = demand_serve(planner, demand, count, verdict);
    cause.cause = cause_join(planner->arena, cause.cause, (Cause){0});
    LIST_PUSH(planner->arena, served->causes, cause);
}

static size_t fill_node(Planner *planner, Demand *demand, NodePlan *host) {
    const Shape *shape = demand->pods->shape;
    size_t placed = 0;
    /* The scheduler has been refusing the nodes that were there when a trial began. */
    if (host->node->object_id <= demand->pods->trial.last_node_id)
        return 0;
    for (; placed < demand_waiting(demand) && fit_slot(planner->layout, shape, host->slot, NULL);
         placed++)
        layout_place(planner->layout, host->slot, shape);
    if (!placed)
        return 0;
    host->expected = demand_next(demand)->name;
    demand_serve_because(
        planner, demand, placed, VERDICT_FITS,
        (PodCause){CAUSE(planner->arena, FACT_FITS_NODE, .node = host->node->name->text),
                   host->node->group, host->node});
    return placed;
}

size_t demand_place_on_nodes(Planner *planner, Demand *demand) {
    size_t total = 0, placed;
    do {
        placed = 0;
        for (size_t i = 0; demand_waiting(demand) &&
                           (i = planner_next_destination(planner, i, demand->pods->shape)) <
                               planner->destinations.count;
             i++)
            placed += fill_node(planner, demand, planner->destinations.items[i]);
        total += placed;
    } while (placed && fit_can_improve(demand->pods->shape));
    return total;
}
