/* The order of the groups matters: if pods that could go anywhere took the nodes ordered for choosy
 * pods, those would be ordered again. So a group goes first if it can take all the pods that suit
 * it, as the group that won a round did; failing that, the one likeliest to have won earlier. */
#include "plan/upcoming.h"

#include "plan/binpack.h"
#include "plan/pool.h"

/* A group that was cut off by its maximum was filled before the groups that took the rest. */
static bool was_filled_earlier(const Planner *planner, const Pool *pool, const Pool *other) {
    bool is_full = !pool_may_grow(planner, pool, NULL);
    if (is_full != !pool_may_grow(planner, other, NULL))
        return is_full;
    if (pool->growth_turn != other->growth_turn)
        return pool->growth_turn < other->growth_turn;
    return pool->group->last_increase < other->group->last_increase;
}

typedef Packing Trial(Planner *planner, Pool *pool, Pools sources);

/* Returns whether it placed any pod. */
static bool fill_each_group_once(Planner *planner, Trial *trial) {
    Arena scratch = {0};
    Pools open = {0};
    bool placed = false;
    FOR_EACH (Pool, pool, planner->pools)
        if (pool->coming.count)
            LIST_PUSH(&scratch, open, pool);

    while (open.count) {
        size_t still_open = 0, earliest = 0;
        Packing earliest_packing = {0};
        FOR_EACH (Pool *, pool, open) {
            Packing packing = trial(planner, *pool, (Pools){0});
            placed |= packing.pods > 0;
            if (packing.pods && !packing.pods_left) {
                binpack_commit(planner, packing);
            } else if (packing.pods) {
                if (!still_open || was_filled_earlier(planner, *pool, earliest_packing.pool)) {
                    earliest = still_open;
                    earliest_packing = packing;
                }
                open.items[still_open++] = *pool;
            }
        }
        if (still_open == open.count) {
            binpack_commit(planner, earliest_packing);
            open.items[earliest] = open.items[--still_open];
        }
        open.count = still_open;
    }
    arena_free(&scratch);
    return placed;
}

/* A pod that is placed in one zone may let the next of its kind into another, on any node. */
static void fill(Planner *planner, Trial *trial) {
    for (bool again = true; again;) {
        bool placed = fill_each_group_once(planner, trial), may_improve = false;
        FOR_EACH (Demand, demand, planner->demands) {
            if (demand_waiting(demand) && fit_can_improve(demand->pods->shape)) {
                may_improve = true;
                placed |= demand_place_on_hosts(planner, demand) > 0;
            }
        }
        again = placed && may_improve;
    }
}

static bool some_pod_is_left_out(const Planner *planner) {
    FOR_EACH (const Pool, pool, planner->pools)
        FOR_EACH (const Demand, demand, planner->demands)
            if (pool->coming.count && demand_waiting(demand) &&
                demand->matches[pool->group->index] >= planner->wanted)
                return true;
    return false;
}

/* That one group runs out of room is no cause to pack by priority, if another takes the rest. */
void coming_nodes_fill(Planner *planner) {
    if (binpack_priorities_differ(planner)) {
        const Checkpoint *start = coming_nodes_note(planner);
        fill(planner, binpack_try_by_size);
        if (!some_pod_is_left_out(planner))
            return;
        coming_nodes_empty(planner, start);
    }
    fill(planner, binpack_try);
}

struct Checkpoint {
    size_t layout_mark, verdicts;
    PodVerdict last_verdict; /* which later pods may have joined */
    size_t *served;          /* by demand */
    size_t *coming, *pods;   /* by group */
};

const Checkpoint *coming_nodes_note(const Planner *planner) {
    const Plan *plan = planner->plan;
    Checkpoint *start = ARENA_NEW(planner->arena, Checkpoint);
    *start = (Checkpoint){layout_mark(planner->layout), plan->pod_verdicts.count,
                          .served = ARENA_ARRAY(planner->arena, size_t, planner->demands.count),
                          .coming = ARENA_ARRAY(planner->arena, size_t, planner->pools.count),
                          .pods = ARENA_ARRAY(planner->arena, size_t, planner->pools.count)};
    if (start->verdicts)
        start->last_verdict = plan->pod_verdicts.items[start->verdicts - 1];
    for (size_t i = 0; i < planner->demands.count; i++)
        start->served[i] = planner->demands.items[i].served;
    for (size_t i = 0; i < planner->pools.count; i++) {
        start->coming[i] = planner->pools.items[i].coming.count;
        start->pods[i] = planner->pools.items[i].pods;
    }
    return start;
}

void coming_nodes_empty(Planner *planner, const Checkpoint *start) {
    layout_rewind(planner->layout, start->layout_mark);
    planner->plan->pod_verdicts.count = start->verdicts;
    if (start->verdicts)
        planner->plan->pod_verdicts.items[start->verdicts - 1] = start->last_verdict;
    for (size_t i = 0; i < planner->demands.count; i++)
        planner->demands.items[i].served = start->served[i];
    FOR_EACH (Pool, pool, planner->pools) {
        pool->pods = start->pods[pool->group->index];
        for (size_t i = start->coming[pool->group->index]; i < pool->coming.count; i++)
            pool->coming.items[i] = planner_add_node(planner, pool->group, i);
    }
}
