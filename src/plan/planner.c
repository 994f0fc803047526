#include "plan/state.h"

Slot *planner_add_node(Planner *planner, const Group *group) {
    return layout_add_node(planner->layout, &group->template, planner->plan->daemons[group->index]);
}

const Plan *planner_run(Arena *arena, const Cluster *cluster, const Policy *policy) {
    Planner planner = {arena, cluster, policy, layout_create(arena, cluster),
                       .plan = ARENA_NEW(arena, Plan)};
    daemons_assign(&planner);
    FOR_EACH (const Group, group, cluster->groups) {
        Pool pool = {group};
        for (int64_t i = 0; i < group->upcoming; i++)
            LIST_PUSH(arena, pool.coming, planner_add_node(&planner, group));
        LIST_PUSH(arena, planner.pools, pool);
    }
    pending_sort_out(&planner);
    scale_up(&planner);
    return planner.plan;
}
