/* Deletes Plimsoll's own groups once they are empty. Creating one is part of scale-up. */
#include "base/text.h"
#include "plan/scale_up/growth.h"
#include "plan/steps.h"

static bool is_empty(const Planner *planner, const GroupPlan *planned) {
    const Group *group = planned->group;
    return !planner_is_removing_from(planner, group) && !group->target_size &&
           !group->instances.count && !group->provider_size && !planned->ordered;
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

void empty_groups_delete(Planner *planner) {
    if (!planner->policy->creates_groups || cause_is_set(planner->cluster->health_problem))
        return;
    FOR_EACH (const GroupPlan, planned, planner->groups) {
        const Group *group = planned->group;
        if (group->is_ours && !group->is_candidate && !group->min_size && !group->is_frozen &&
            !cause_is_set(group->shrink_pause) && !group->old_subgroup &&
            is_empty(planner, planned) && !suits_a_waiting_pod(planner, group))
            planner_decide(planner, (Decision){DECISION_DELETE_GROUP, .group = group,
                                               .cause = CAUSE(planner->arena, FACT_GROUP_EMPTY)});
    }
}
