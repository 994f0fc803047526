#include "plan/pool.h"

#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "plan/limits.h"

static bool is_backed_off(const Group *group, Refusal *refusal) {
    if (group->backoff.cause)
        REFUSE(refusal, REASON_BACKOFF, "the group is backed off until %s, after %s",
               clock_format_time(refusal->arena, group->backoff.until), group->backoff.cause);
    return group->backoff.cause != NULL;
}

static bool is_stalled(const Pool *pool, Refusal *refusal) {
    if (pool->is_stalled)
        REFUSE(refusal, REASON_REMOVAL_TIMEOUT, "its controller has not deleted a Machine in time");
    return pool->is_stalled;
}

bool pool_is_contested(const Pool *pool, Refusal *refusal) {
    return is_stalled(pool, refusal) ||
           (pool->group->is_contested && is_backed_off(pool->group, refusal));
}

bool pool_may_grow(const Planner *planner, const Pool *pool, Refusal *refusal) {
    const Group *group = pool->group;
    int64_t step = planner->policy->max_nodes_per_scale_up;
    if (planner->cluster->health_problem)
        REFUSE(refusal, REASON_CLUSTER_UNHEALTHY, "%s", planner->cluster->health_problem);
    else if (group->fault_reason)
        REFUSE(refusal, group->fault_reason, "%s", group->fault_detail);
    else if (group->growth_pause)
        REFUSE(refusal, REASON_PAUSED, "%s", group->growth_pause);
    else if (is_stalled(pool, refusal) || is_backed_off(group, refusal))
        return false;
    else if (!group->is_healthy)
        REFUSE(refusal, REASON_GROUP_UNHEALTHY,
               "%" PRId64 " of its %" PRId64 " nodes are unready or missing", group->missing,
               group->target_size);
    else if (group->target_size + group_padding(group) + pool->ordered >= group->max_size)
        REFUSE(refusal, REASON_MAX_SIZE, "the group is at its maximum of %" PRId64 "%s",
               group->max_size, group->counted ? ", counting the Machines in deletion" : "");
    else if (group->is_candidate && !pool->ordered &&
             planner->own_groups >= planner->policy->max_own_groups)
        REFUSE(
            refusal, REASON_MAX_GROUPS,
            "it would have to be created, and --max-autoprovisioned-node-group-count is %" PRId64,
            planner->policy->max_own_groups);
    else if (step && group->just_ordered + pool->ordered >= step)
        REFUSE(refusal, REASON_MAX_NODES_PER_SCALE_UP,
               "the group has grown by %" PRId64 ", the most for one pass", step);
    else
        return limits_allow_adding(planner->limits, &group->template, refusal);
    return false;
}

/* Among instances that never became nodes, it does not matter which goes first. */
static const Instance *find_foreign_mark(const Group *group, const Instance *running) {
    FOR_EACH (const Instance, instance, group->instances)
        if (instance->is_marked_by_other && instance->state != INSTANCE_DELETING &&
            (running ? instance != running : !instance_never_started(instance)))
            return instance;
    return NULL;
}

bool pool_heeds_marks(const Pool *pool, Refusal *refusal) {
    if (pool->group->ignores_marks)
        REFUSE(refusal, REASON_NO_MACHINE,
               "its group ignores which Machine is named, so another node might go in its place");
    return !pool->group->ignores_marks;
}

/* A controller with too few instances would only stop making one, and one with too many is about
 * to delete some of its own choosing. */
bool pool_may_shrink(const Pool *pool, const Instance *running, Refusal *refusal) {
    const Group *group = pool->group;
    int64_t places = group->target_size + pool->ordered - (pool->shrunk - pool->removing);
    const Instance *marked = find_foreign_mark(group, running);
    if (group->is_frozen)
        REFUSE(refusal, group->fault_reason, "%s", group->fault_detail);
    else if (group->shrink_pause)
        REFUSE(refusal, REASON_PAUSED, "%s", group->shrink_pause);
    else if (group->old_subgroup)
        REFUSE(refusal, REASON_ROLLOUT, "the group is in a rollout: %s still has Machines",
               group->old_subgroup);
    else if (!pool_heeds_marks(pool, refusal) || pool_is_contested(pool, refusal))
        return false;
    else if (group->members != places)
        REFUSE(refusal, REASON_GROUP_RESIZING,
               "the group has %" PRId64 " instances for a target of %" PRId64, group->members,
               places);
    else if (marked)
        REFUSE(refusal, REASON_OTHER_MACHINE_MARKED, "%s is marked to be deleted first",
               marked->name);
    else
        return true;
    return false;
}

bool pool_is_above_minimum(const Pool *pool, Refusal *refusal) {
    if (pool->group->target_size - pool->shrunk > pool->group->min_size)
        return true;
    REFUSE(refusal, REASON_MIN_SIZE, "the group is at its minimum of %" PRId64 "%s",
           pool->group->min_size, pool->shrunk ? ", counting the removals under way" : "");
    return false;
}

void pool_order(Planner *planner, Pool *pool, int64_t nodes) {
    if (pool->group->is_candidate)
        planner->own_groups += (pool->ordered + nodes > 0) - (pool->ordered > 0);
    pool->ordered += nodes;
    limits_count(planner->limits, &pool->group->template, nodes);
}

void pool_keep_node(Planner *planner, Pool *pool, Slot *slot) {
    if (!pool->growth_turn) {
        LIST_PUSH(planner->arena, planner->grown, pool);
        pool->growth_turn = planner->grown.count;
    }
    LIST_PUSH(planner->arena, pool->coming, slot);
}

const char *pool_add_cost(const Planner *planner, const Pool *pool, const char *detail,
                          int64_t nodes) {
    return isnan(pool->group->price) ? detail
                                     : arena_format(planner->arena, "%s; that %s %.6g an hour",
                                                    detail, nodes > 0 ? "costs" : "saves",
                                                    fabs((double)nodes * pool->group->price));
}

RemovalStep *pool_remove(Planner *planner, const Instance *instance, const char *kind,
                         const char *reason, const char *detail) {
    Pool *pool = planner_pool(planner, instance->group);
    RemovalStep *step = ARENA_NEW(planner->arena, RemovalStep);
    step->removal = (Removal){.instance = instance,
                              .is_drain = instance->node != NULL,
                              .decided_at = planner->cluster->now};
    LIST_PUSH(planner->arena, planner->plan->removals, step);
    LIST_PUSH(planner->arena, planner->plan->decisions,
              (Decision){kind, pool->group, pool->group->target_size - pool->shrunk, -1, reason,
                         pool_add_cost(planner, pool, detail, -1), .removal = step});
    pool->shrunk++;
    pool->removing++;
    return step;
}
