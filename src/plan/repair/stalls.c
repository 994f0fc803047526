/* Gives up on a controller that does not do what a group's target asks of it. */

#include "plan/group_plan.h"
#include "plan/steps.h"

static bool is_with_its_controller(const Removal *removal, const Group *group) {
    return removal->is_lowered && removal->instance && removal->instance->group == group;
}

/* Machines that bear our deletion mark, from a removal that this database does not know of. */
static int64_t count_orphans(const Group *group) {
    int64_t orphans = 0;
    FOR_EACH (const Instance, instance, group->instances)
        orphans += instance->is_marked_by_us && instance->state != INSTANCE_DELETING;
    return orphans;
}

bool stalls_find(const Cluster *cluster, const Group *group) {
    FOR_EACH (const Removal, removal, cluster->removals)
        if (is_with_its_controller(removal, group) && !removal->is_taken_back &&
            cluster->now >= removal->deadline)
            return true;
    /* No Machine is marked for an overshoot, so that cannot wait for a deadline. */
    return group->overshoot || (group->is_stuck_above_target && count_orphans(group));
}

/* The target goes up before any mark comes off. Otherwise the controller, once it works again,
 * would delete Machines of its own choosing. The next pass releases the nodes. */
static void take_back_removals(Planner *planner, const GroupPlan *planned) {
    const Group *group = planned->group;
    int64_t lowered = 0;
    FOR_EACH (const Removal, removal, planner->cluster->removals)
        lowered += is_with_its_controller(removal, group);
    int64_t replicas = MIN(lowered + count_orphans(group) + group->overshoot,
                           group->members + lowered - group->target_size);
    if (replicas <= 0 || cause_is_set(group->growth_pause))
        return;
    const Cause cause = group->overshoot
                            ? CAUSE(planner->arena, FACT_OVERSHOOT)
                            : CAUSE(planner->arena, FACT_DELETIONS_OVERDUE, .count = replicas,
                                    .seconds = group->provision_seconds);
    planner_decide(planner, (Decision){DECISION_FIX_SIZE, .group = group,
                                       .target_before = group->target_size, .delta = replicas,
                                       .cause = cause});
}

/* Should the deletion end just as the target is lowered, the controller picks among the Machines
 * that have no ready node. So none of those may have a node at all. */
static bool could_lose_a_node(const Group *group) {
    FOR_EACH (const Instance, instance, group->instances)
        if (instance->state != INSTANCE_DELETING &&
            (instance->is_marked ||
             (instance->state != INSTANCE_READY && (instance->node || instance->had_node))))
            return true;
    return false;
}

/* A Machine that is being deleted still counts as a replica. If a scale-up has added a replica to
 * make up for it, its replacement would be a node that nobody needs, so the target is lowered
 * again. Otherwise it is lowered once the deletion is overdue, so that the group may shrink. */
static void give_up_held_replicas(Planner *planner, GroupPlan *planned) {
    const Group *group = planned->group;
    int64_t unwanted = 0;
    FOR_EACH (const Instance, instance, group->instances)
        unwanted += instance->releases_replica;
    int64_t replicas = MIN(MIN(unwanted, group->held), group->target_size - group->min_size);
    if (replicas <= 0 || group->members + group->held != group->target_size || planned->ordered ||
        planned->shrunk || cause_is_set(group->shrink_pause) ||
        cause_is_set(planner->cluster->health_problem) || group_is_contested(planned, NULL) ||
        could_lose_a_node(group) || planner_is_removing_from(planner, group))
        return;
    const Cause cause =
        CAUSE(planner->arena, FACT_PLACES_HELD, .count = replicas, .total = group->target_size);
    planner_decide(planner, (Decision){DECISION_FIX_SIZE, .group = group,
                                       .target_before = group->target_size, .delta = -replicas,
                                       .cause = cause, .counted_deletions = group->counted});
    planned->shrunk += replicas;
}

void stalls_end(Planner *planner) {
    FOR_EACH (GroupPlan, planned, planner->groups) {
        if (planned->group->is_frozen)
            continue;
        if (planned->is_stalled)
            take_back_removals(planner, planned);
        else
            give_up_held_replicas(planner, planned);
    }
}
