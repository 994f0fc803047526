/* Deletes Plimsoll's own groups once they are empty. Creating one is part of scale-up. */
#include "base/text.h"
#include "plan/growth.h"

static bool is_empty(const Planner *planner, const Pool *pool) {
    const Group *group = pool->group;
    FOR_EACH (const Removal, removal, planner->cluster->removals)
        if (removal->instance && removal->instance->group == group)
            return false;
    return !group->target_size && !group->instances.count && !group->provider_size &&
           !pool->ordered;
}

/* A pod may be waiting out a backoff or a delay, after which the group would be created again. */
static bool suits_a_waiting_pod(Planner *planner, const Group *group) {
    size_t mark = layout_mark(planner->layout);
    const Slot *empty = planner_add_node(planner, group, 0);
    bool suits = false;
    FOR_EACH (const PodClass, pods, planner->cluster->pending)
        suits |= (!pods->ignore_reason || text_equal(pods->ignore_reason, REASON_NEW_POD_DELAY)) &&
                 growth_match(planner, pods->shape, empty, NULL) != MATCH_NO;
    layout_rewind(planner->layout, mark);
    return suits;
}

void on_demand_delete_groups(Planner *planner) {
    if (!planner->policy->creates_groups || planner->cluster->health_problem)
        return;
    FOR_EACH (const Pool, pool, planner->pools) {
        const Group *group = pool->group;
        if (group->is_ours && !group->is_candidate && !group->min_size && !group->is_frozen &&
            !group->shrink_pause && !group->old_subgroup && is_empty(planner, pool) &&
            !suits_a_waiting_pod(planner, group))
            LIST_PUSH(
                planner->arena, planner->plan->decisions,
                (Decision){DECISION_DELETE_GROUP, group, .reason = REASON_EMPTY_GROUP,
                           .detail =
                               "Plimsoll created it, and it has no instance and no pod to help"});
    }
}
