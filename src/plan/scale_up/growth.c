#include "plan/scale_up/growth.h"

#include "base/text.h"
#include "plan/group_plan.h"
#include "plan/scale_up/demand.h"

Match growth_match(Planner *planner, const Shape *shape, const Slot *empty, Refusal *refusal) {
    Match match = fit_node(planner->cluster, shape, &empty->node->group->template, refusal);
    return match != MATCH_NO && fit_room(shape, empty, refusal) ? match : MATCH_NO;
}

/* How the group won its first round. */
static Cause explain_choice(Arena *arena, const GroupPlan *planned) {
    const ExpanderStep *winner = NULL;
    int64_t options = 0;
    FOR_EACH (const ExpanderStep, step, planned->steps) {
        options += step->round == 1 && step->position == 1;
        winner = step->round == 1 && step->kept ? step : winner;
    }
    if (options <= 1 || !winner)
        return CAUSE(arena, FACT_ONLY_OPTION);
    if (winner->group == planned->group)
        return CAUSE(arena, FACT_CHOSEN, .name = winner->expander, .count = options);
    return CAUSE(arena, FACT_SHARES_ORDER, .node_group = winner->group->id,
                 .name = winner->expander, .count = options);
}

static Cause explain_order(Arena *arena, const GroupPlan *planned) {
    const Group *group = planned->group;
    if (planned->ordered <= planned->for_minimum)
        return CAUSE(arena, FACT_BELOW_MINIMUM, .count = group->target_size,
                     .limit = group->min_size);
    Cause cause =
        CAUSE(arena, planned->pods == 1 ? FACT_POD_NEEDS_NODES : FACT_PODS_NEED_NODES,
              .count = (int64_t)planned->pods, .pod = planned->first_demand->pods->first_pod);
    cause = CAUSE_AND(arena, cause, FACT_NEW_NODES, .count = planned->ordered,
                      .cpu = group->template.capacity[RESOURCE_CPU],
                      .memory = group->template.capacity[RESOURCE_MEMORY]);
    cause = cause_join(arena, cause, explain_choice(arena, planned));
    return cause_join(arena, cause, planned->unbalanced);
}

void growth_decide(Planner *planner, const GroupPlan *planned) {
    Arena *arena = planner->arena;
    const Group *group = planned->group;
    const int64_t padding = planned->pods ? group_padding(group) : 0;
    Cause cause = explain_order(arena, planned);
    const size_t creation =
        group->is_candidate ? planner_decide(planner, (Decision){DECISION_CREATE_GROUP,
                                                                 .group = group, .cause = cause})
                            : 0;
    if (padding)
        cause = CAUSE_AND(arena, cause, FACT_TARGET_PADDED, .count = padding);
    if (planned->first_demand && planned->first_demand->pods->trial.stage)
        cause = CAUSE_AND(arena, cause, FACT_PRESENT_NODES_REFUSED);
    planner_decide(
        planner,
        (Decision){DECISION_SCALE_UP, .group = group, .target_before = group->target_size,
                   .delta = planned->ordered + padding,
                   .cause = group_add_cost(planner, planned, cause, planned->ordered),
                   .follows = creation, .steps = planned->steps, .new_nodes = planned->ordered});
}

static bool some_zone_fits(Planner *planner, const Shape *shape, Slot *empty, Refusal *refusal) {
    FOR_EACH (const Node, variant, empty->node->group->variants) {
        layout_swap_node(planner->layout, empty, variant);
        if (fit_slot(planner->layout, shape, empty, refusal))
            return true;
    }
    return false;
}

/* That a pod would not fit says more than that the group is full, so it is checked first. */
static PodCause explain_refusal(Planner *planner, const Shape *shape, const GroupPlan *planned) {
    Refusal refusal = {planner->arena};
    size_t mark = layout_mark(planner->layout);
    Slot *empty = planner_add_node(planner, planned->group, 0);
    if (cause_is_set(planned->group->fault) ||
        (growth_match(planner, shape, empty, &refusal) != MATCH_NO &&
         some_zone_fits(planner, shape, empty, &refusal)))
        group_may_grow(planner, planned, &refusal);
    /* If the pod is also too large, say so: a toleration alone would not help it. */
    Refusal size = {planner->arena};
    if (!cause_is_set(planned->group->fault) && !fit_room(shape, empty, &size) &&
        !text_equal(size.cause.reason, refusal.cause.reason))
        refusal.cause = cause_join(planner->arena, refusal.cause, size.cause);
    layout_rewind(planner->layout, mark);
    return (PodCause){refusal.cause, planned->group};
}

/* What rests on other pods' places is left out, since that changes as the plan is made. */
void growth_note_unfit_groups(Planner *planner) {
    FOR_EACH (const GroupPlan, planned, planner->groups) {
        bool may_grow = group_may_grow(planner, planned, NULL);
        FOR_EACH (Demand, demand, planner->demands)
            if (demand_waiting(demand) &&
                (!may_grow || demand->matches[planned->group->index] == MATCH_NO))
                LIST_PUSH(planner->arena, demand->unfit,
                          explain_refusal(planner, demand->pods->shape, planned));
    }
}

void growth_give_up(Planner *planner, Demand *demand) {
    PodVerdict *verdict = demand_serve(planner, demand, demand_waiting(demand), VERDICT_UNHELPABLE);
    FOR_EACH (const GroupPlan, planned, planner->groups)
        LIST_PUSH(planner->arena, verdict->causes,
                  explain_refusal(planner, demand->pods->shape, planned));
    if (!verdict->causes.count)
        LIST_PUSH(planner->arena, verdict->causes,
                  (PodCause){CAUSE(planner->arena, FACT_NO_NODE_GROUPS)});
}
