/* Deletes the groups that Plimsoll created, once they are empty. Creating one is part of scale-up.
 */
#include "plan/state.h"

static bool is_empty(const Planner *planner, const Pool *pool) {
    const Group *group = pool->group;
    FOR_EACH (const Removal, removal, planner->cluster->removals)
        if (removal->instance && removal->instance->group == group)
            return false;
    return !group->target_size && !group->instances.count && !group->provider_size &&
           !pool->ordered;
}

void on_demand_delete_groups(Planner *planner) {
    /* Pods that a pass has put off may want one of them in a moment. */
    if (!planner->policy->creates_groups || planner->new_pods || planner->cluster->health_problem)
        return;
    FOR_EACH (const Pool, pool, planner->pools) {
        const Group *group = pool->group;
        if (group->is_ours && !group->is_candidate && !group->min_size && !group->is_frozen &&
            !group->shrink_pause && !group->old_subgroup && is_empty(planner, pool))
            LIST_PUSH(
                planner->arena, planner->plan->decisions,
                (Decision){DECISION_DELETE_GROUP, group, .reason = REASON_EMPTY_GROUP,
                           .detail =
                               "Plimsoll created it, and it has no instance and no pod to help"});
    }
}
