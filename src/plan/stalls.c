/* Gives up on a controller that does not do what a group's target asks of it. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "plan/pool.h"

static bool is_with_its_controller(const Removal *removal, const Group *group) {
    return removal->is_lowered && removal->instance && removal->instance->group == group;
}

/* Machines that were to go by a record which is lost. Only their marks tell. */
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
static void take_back_removals(Planner *planner, const Pool *pool) {
    const Group *group = pool->group;
    int64_t lowered = 0;
    FOR_EACH (const Removal, removal, planner->cluster->removals)
        lowered += is_with_its_controller(removal, group);
    int64_t places = MIN(lowered + count_orphans(group) + group->overshoot,
                         group->members + lowered - group->target_size);
    if (places <= 0 || group->growth_pause)
        return;
    const char *detail = arena_format(
        planner->arena, "its controller did not delete %" PRId64 " Machine%s within %s", places,
        text_plural(places), clock_format_duration(planner->arena, group->provision_seconds));
    if (group->overshoot)
        detail =
            "its controller has filled a place that was given up, and would choose what to delete";
    LIST_PUSH(
        planner->arena, planner->plan->decisions,
        (Decision){"fix-size", group, group->target_size, places, REASON_REMOVAL_TIMEOUT, detail});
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

static bool has_a_removal(const Planner *planner, const Group *group) {
    FOR_EACH (const Removal, removal, planner->cluster->removals)
        if (removal->instance && removal->instance->group == group)
            return true;
    return false;
}

/* Once an increase has gone past a Machine in deletion, its place would bring a node that nobody
 * needs. Any other held place is given up at the deadline, so that the group may shrink. */
static void give_up_held_places(Planner *planner, Pool *pool) {
    const Group *group = pool->group;
    int64_t unwanted = 0;
    FOR_EACH (const Instance, instance, group->instances)
        unwanted += instance->yields_its_place;
    int64_t places = MIN(MIN(unwanted, group->held), group->target_size - group->min_size);
    if (places <= 0 || group->members + group->held != group->target_size || pool->ordered ||
        pool->shrunk || group->shrink_pause || planner->cluster->health_problem ||
        pool_is_contested(pool, NULL) || could_lose_a_node(group) || has_a_removal(planner, group))
        return;
    const char *detail = arena_format(planner->arena,
                                      "Machines that are being deleted hold %" PRId64
                                      " of the %" PRId64 " places in its target",
                                      places, group->target_size);
    LIST_PUSH(planner->arena, planner->plan->decisions,
              (Decision){"fix-size", group, group->target_size, -places, REASON_HELD_PLACE, detail,
                         .counted_deletions = group->counted});
    pool->shrunk += places;
}

void stalls_end(Planner *planner) {
    FOR_EACH (Pool, pool, planner->pools) {
        if (pool->group->is_frozen)
            continue;
        if (pool->is_stalled)
            take_back_removals(planner, pool);
        else
            give_up_held_places(planner, pool);
    }
}
