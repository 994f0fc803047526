/* Sets aside the waiting pods that need no new node: the ignored, and those that fit a node. */
#include <inttypes.h>

#include "base/text.h"
#include "plan/distrust.h"

PodVerdict *demand_serve(Planner *planner, Demand *demand, size_t count, const char *verdict) {
    Plan *plan = planner->plan;
    LIST_PUSH(planner->arena, plan->pod_verdicts,
              (PodVerdict){demand->pods->object_ids.items + demand->served, count, verdict,
                           demand->pods->first_pod,
                           .unfit = text_equal(verdict, "scale-up") ? demand->unfit : (Causes){0}});
    demand->served += count;
    return &plan->pod_verdicts.items[plan->pod_verdicts.count - 1];
}

static bool continues(const PodVerdict *last, const Demand *demand, Cause cause) {
    const Cause *other = last->causes.items;
    return last->object_ids + last->pods == demand->pods->object_ids.items + demand->served &&
           demand->served && last->causes.count == 1 && other->group == cause.group &&
           text_equal(other->reason, cause.reason) && text_equal(other->detail, cause.detail);
}

void demand_serve_because(Planner *planner, Demand *demand, size_t count, const char *verdict,
                          Cause cause) {
    size_t verdicts = planner->plan->pod_verdicts.count;
    if (verdicts && continues(&planner->plan->pod_verdicts.items[verdicts - 1], demand, cause)) {
        planner->plan->pod_verdicts.items[verdicts - 1].pods += count;
        demand->served += count;
        return;
    }
    PodVerdict *served = demand_serve(planner, demand, count, verdict);
    LIST_PUSH(planner->arena, served->causes, cause);
}

static const char *explain_ignored(Arena *arena, const PodClass *pods) {
    static const TextPair DETAILS[] = {
        {REASON_SCHEDULING_GATED, "a scheduling gate holds it"},
        {REASON_NOT_MARKED_UNSCHEDULABLE, "the scheduler has not marked it unschedulable"},
        {REASON_DAEMON_POD, "it can run only on its own node"},
        {REASON_DRA_UNSUPPORTED, "it uses DRA devices, which are not supported"},
        {REASON_NEW_POD_DELAY, "it is no older than its scale-up delay"},
        {REASON_TRIAL_NODE, TRIAL_NODE_DETAIL},
    };
    for (size_t i = 0; i < COUNT_OF(DETAILS); i++)
        if (text_equal(pods->ignore_reason, DETAILS[i].before))
            return DETAILS[i].after;
    return arena_format(arena, "its priority, %" PRId64 ", is below the cutoff",
                        pods->shape->needs->priority);
}

static void set_aside(Planner *planner, Demand *demand) {
    const PodClass *pods = demand->pods;
    const Node *node = pods->nominated_node;
    if (node && text_equal(pods->ignore_reason, REASON_NOMINATED))
        demand_serve_because(
            planner, demand, demand_waiting(demand), "fits",
            (Cause){node->group, REASON_NOMINATED,
                    arena_format(planner->arena, "the scheduler has nominated node %s for it",
                                 node->name->text),
                    node});
    else
        demand_serve_because(
            planner, demand, demand_waiting(demand), "ignored",
            (Cause){NULL, pods->ignore_reason, explain_ignored(planner->arena, pods)});
}

static size_t fill_host(Planner *planner, Demand *demand, Host *host) {
    const Shape *shape = demand->pods->shape;
    size_t placed = 0;
    if (!distrust_allows(demand->pods, host->node))
        return 0;
    for (; placed < demand_waiting(demand) && fit_slot(planner->layout, shape, host->slot, NULL);
         placed++)
        layout_place(planner->layout, host->slot, shape);
    if (!placed)
        return 0;
    host->expected = demand->pods->first_pod;
    demand_serve_because(
        planner, demand, placed, "fits",
        (Cause){host->node->group, REASON_FITS_NODE,
                arena_format(planner->arena, "node %s has room for it", host->node->name->text),
                host->node});
    return placed;
}

size_t demand_place_on_hosts(Planner *planner, Demand *demand) {
    size_t total = 0, placed;
    do {
        placed = 0;
        for (size_t i = 0; i < planner->homes.count && demand_waiting(demand); i++)
            placed += fill_host(planner, demand, planner->homes.items[i]);
        total += placed;
    } while (placed && fit_can_improve(demand->pods->shape));
    return total;
}

/* The view pending_pods lists these pods as waiting, so they must not stand in their own way. */
static void vacate_nodes_that_others_drain(Planner *planner) {
    FOR_EACH (const Node, node, planner->cluster->nodes) {
        if (!node->is_hard_tainted || node->is_drained_by_us)
            continue;
        FOR_EACH (const Pod, pod, node->pods)
            if (pod_must_move(pod) && *pod->shape->owner_kind->text && !pod->deleting_at &&
                !pod->is_nominated)
                layout_evict(planner->layout, planner_host(planner, node)->slot, pod->shape);
    }
}

void pending_sort_out(Planner *planner) {
    vacate_nodes_that_others_drain(planner);
    const PodClasses classes = distrust_review(planner);
    FOR_EACH (const PodClass, pods, classes) {
        Demand demand = {pods};
        if (distrust_set_aside(planner, &demand))
            continue;
        if (pods->ignore_reason)
            set_aside(planner, &demand);
        bool is_on_trial = pods->distrust.stage == DISTRUST_TRIAL;
        planner->has_trial_node |= demand_place_on_hosts(planner, &demand) && is_on_trial;
        /* Once the scheduler takes a new node, there is no need to go one at a time. */
        demand.awaits_turn = is_on_trial && !planner->cluster->accepted_shapes.count;
        if (demand_waiting(&demand))
            LIST_PUSH(planner->arena, planner->demands, demand);
    }
}
