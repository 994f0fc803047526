/* Gives up on what will not become a node: places in a target that nothing fills, instances that
 * the provider failed to create, and instances that never registered. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "plan/pool.h"

static bool has_unnamed_instance(const Group *group) {
    FOR_EACH (const Instance, instance, group->instances)
        if (!instance->name)
            return true;
    return false;
}

/* No instance is named here, so the target may not go below what the provider itself counts. */
static void fix_size(Planner *planner, Pool *pool) {
    const Group *group = pool->group;
    int64_t floor = MAX(group->min_size + pool->shrunk, group->provider_size);
    int64_t places = MIN(group->unfilled, group->target_size - floor);
    if (places <= 0 || group->is_frozen || group->shrink_pause || group->old_subgroup ||
        pool->ordered || pool_is_contested(pool, NULL) || has_unnamed_instance(group))
        return;
    const char *detail = arena_format(
        planner->arena,
        "no instance came within %s for %" PRId64 " of the %" PRId64 " places in its target",
        clock_format_duration(planner->arena, group->provision_seconds), group->unfilled,
        group->target_size);
    LIST_PUSH(planner->arena, planner->plan->decisions,
              (Decision){"fix-size", group, group->target_size, -places, REASON_PROVISION_TIMEOUT,
                         detail});
    pool->shrunk += places;
}

static bool is_under_way(const Planner *planner, const Instance *instance) {
    FOR_EACH (const Removal, removal, planner->cluster->removals)
        if (removal->instance == instance)
            return true;
    return false;
}

/* An instance is late only if an earlier pass has seen it, or the one that it replaces, so one look
 * cannot condemn it. */
static bool is_hopeless(const Planner *planner, const Instance *instance) {
    return instance_never_started(instance) &&
           (instance->state == INSTANCE_FAILED ? !planner->cluster->health_problem
                                               : instance->was_witnessed || instance->replaces);
}

static void remove_instance(Planner *planner, const Instance *instance) {
    Arena *arena = planner->arena;
    if (instance->state == INSTANCE_FAILED)
        pool_remove(
            planner, instance, "remove-failed", REASON_CREATE_ERROR,
            arena_format(arena, "%s could not be created: %s", instance->name, instance->failure));
    else if (instance->replaces)
        pool_remove(planner, instance, "remove-unregistered", REASON_PROVISION_TIMEOUT,
                    arena_format(arena, "%s replaced %s, and their place had no node %s after %s",
                                 instance->name, instance->replaces,
                                 clock_format_duration(arena, instance->group->provision_seconds),
                                 clock_format_time(arena, instance->since)));
    else
        pool_remove(planner, instance, "remove-unregistered", REASON_PROVISION_TIMEOUT,
                    arena_format(arena, "%s was created at %s, and had no node after %s",
                                 instance->name, clock_format_time(arena, instance->since),
                                 clock_format_duration(arena, instance->group->provision_seconds)));
}

void repair(Planner *planner) {
    FOR_EACH (Pool, pool, planner->pools) {
        if (!planner->cluster->health_problem)
            fix_size(planner, pool);
        if (!pool_may_shrink(pool, NULL, NULL))
            continue;
        FOR_EACH (const Instance, instance, pool->group->instances)
            if (is_hopeless(planner, instance) && !is_under_way(planner, instance) &&
                pool_is_above_minimum(pool, NULL))
                remove_instance(planner, instance);
    }
}
