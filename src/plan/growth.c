#include "plan/growth.h"

#include <inttypes.h>

#include "base/quantity.h"
#include "base/text.h"
#include "plan/pool.h"

Match growth_match(Planner *planner, const Shape *shape, const Slot *empty, Refusal *refusal) {
    Match match = fit_node(planner->cluster, shape, &empty->node->group->template, refusal);
    return match != MATCH_NO && fit_room(shape, empty, refusal) ? match : MATCH_NO;
}

static const char *describe_choice(Arena *arena, const Pool *pool) {
    const ExpanderStep *winner = NULL;
    size_t options = 0;
    FOR_EACH (const ExpanderStep, step, pool->steps) {
        options += step->position == 1;
        winner = step->kept ? step : winner;
    }
    if (options <= 1 || !winner)
        return "no other group could help";
    if (winner->group != pool->group)
        return arena_format(arena, "it shares the order with %s, which %s chose among %zu groups",
                            winner->group->id, winner->expander, options);
    return arena_format(arena, "%s chose it among %zu groups", winner->expander, options);
}

/* A kernel leaves an odd number of bytes, which says less than "15.6Gi". */
static const char *describe_memory(Arena *arena, int64_t bytes) {
    return bytes % (1 << 20) ? arena_format(arena, "%.1fGi", (double)bytes / (1 << 30))
                             : quantity_format(arena, "memory", bytes);
}

static const char *describe_need(Arena *arena, const Pool *pool) {
    const int64_t *capacity = pool->group->template.capacity;
    const char *first_pod = pool->first_demand->pods->first_pod;
    const char *pods =
        pool->pods == 1
            ? arena_format(arena, "a pending pod like %s needs", first_pod)
            : arena_format(arena, "%zu pending pods, such as %s, need", pool->pods, first_pod);
    return arena_format(
        arena, "%s %" PRId64 " node%s of %s CPU%s and %s; %s%s%s", pods, pool->ordered,
        text_plural(pool->ordered), quantity_format(arena, "cpu", capacity[RESOURCE_CPU]),
        capacity[RESOURCE_CPU] > 1000 ? "s" : "", describe_memory(arena, capacity[RESOURCE_MEMORY]),
        describe_choice(arena, pool), pool->balance_note ? "; " : "",
        text_or(pool->balance_note, ""));
}

void growth_decide(Planner *planner, const Pool *pool) {
    const Group *group = pool->group;
    Decision decision = {"scale-up",
                         group,
                         group->target_size,
                         pool->ordered,
                         REASON_PENDING_PODS,
                         .steps = pool->steps,
                         .new_nodes = pool->ordered};
    if (pool->pods)
        decision.delta += group_padding(group);
    if (pool->ordered > pool->for_minimum) {
        decision.detail = describe_need(planner->arena, pool);
    } else {
        decision.reason = REASON_BELOW_MINIMUM;
        decision.detail = arena_format(planner->arena,
                                       "its target of %" PRId64 " is below its minimum of %" PRId64,
                                       group->target_size, group->min_size);
    }
    if (group->is_candidate)
        LIST_PUSH(planner->arena, planner->plan->decisions,
                  (Decision){DECISION_CREATE_GROUP, group, .reason = decision.reason,
                             .detail = decision.detail});
    if (decision.delta > decision.new_nodes)
        decision.detail = arena_format(planner->arena,
                                       "%s; the target rises by %" PRId64
                                       " more, since the controller counts Machines in deletion",
                                       decision.detail, decision.delta - decision.new_nodes);
    if (pool->first_demand && pool->first_demand->pods->distrust.stage)
        decision.detail = arena_format(planner->arena,
                                       "%s; the scheduler refuses the nodes that seem to have room",
                                       decision.detail);
    decision.detail = pool_add_cost(planner, pool, decision.detail, decision.new_nodes);
    LIST_PUSH(planner->arena, planner->plan->decisions, decision);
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
static Cause explain_refusal(Planner *planner, const Shape *shape, const Pool *pool) {
    Refusal refusal = {planner->arena};
    size_t mark = layout_mark(planner->layout);
    Slot *empty = planner_add_node(planner, pool->group, 0);
    if (pool->group->fault_reason || (growth_match(planner, shape, empty, &refusal) != MATCH_NO &&
                                      some_zone_fits(planner, shape, empty, &refusal)))
        pool_may_grow(planner, pool, &refusal);
    /* Or a toleration would seem to be all that a pod lacks which is too large as well. */
    Refusal size = {planner->arena};
    if (!pool->group->fault_reason && !fit_room(shape, empty, &size) &&
        !text_equal(size.reason, refusal.reason))
        refusal.detail = arena_format(planner->arena, "%s, and %s", refusal.detail, size.detail);
    layout_rewind(planner->layout, mark);
    return (Cause){pool->group, refusal.reason, refusal.detail};
}

/* What rests on other pods' places is left out, since that changes as the plan is made. */
void growth_note_unfit_groups(Planner *planner) {
    FOR_EACH (const Pool, pool, planner->pools) {
        bool may_grow = pool_may_grow(planner, pool, NULL);
        FOR_EACH (Demand, demand, planner->demands)
            if (demand_waiting(demand) &&
                (!may_grow || demand->matches[pool->group->index] == MATCH_NO))
                LIST_PUSH(planner->arena, demand->unfit,
                          explain_refusal(planner, demand->pods->shape, pool));
    }
}

void growth_give_up(Planner *planner, Demand *demand) {
    PodVerdict *verdict = demand_serve(planner, demand, demand_waiting(demand), "unhelpable");
    FOR_EACH (const Pool, pool, planner->pools)
        LIST_PUSH(planner->arena, verdict->causes,
                  explain_refusal(planner, demand->pods->shape, pool));
    if (!verdict->causes.count)
        LIST_PUSH(planner->arena, verdict->causes,
                  (Cause){NULL, REASON_NO_NODE_GROUPS, "no node group was found"});
}
