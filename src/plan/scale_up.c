/* Finds nodes for the pods that still wait.
 *
 * Each round fills the nodes that are coming anyway, packs what is left onto new nodes of every
 * group that has room, and lets the expanders pick one of those options. Rounds go on until no
 * group can help, so one pass grows every group that is needed. */
#include <inttypes.h>

#include "base/quantity.h"
#include "base/text.h"
#include "plan/expander.h"
#include "plan/room.h"

static Match match_empty_node(const Demand *demand, const Slot *slot, Refusal *refusal) {
    Match match = fit_node(demand->pods->shape, slot->node, refusal);
    return match != MATCH_NO && fit_slot(demand->pods->shape, slot, refusal) ? match : MATCH_NO;
}

static void match_groups(Planner *planner) {
    FOR_EACH (Demand, demand, planner->demands)
        demand->matches = ARENA_ARRAY(planner->arena, Match, planner->pools.count);
    FOR_EACH (const Group, group, planner->cluster->groups) {
        size_t mark = layout_mark(planner->layout);
        const Slot *slot = planner_add_node(planner, group);
        FOR_EACH (Demand, demand, planner->demands)
            demand->matches[group->index] = match_empty_node(demand, slot, NULL);
        layout_rewind(planner->layout, mark);
    }
}

/* A group whose new node might be in the wrong zone is a last resort. */
static void prefer_sure_groups(Planner *planner) {
    FOR_EACH (Demand, demand, planner->demands)
        demand->wanted = MATCH_MAYBE;
    FOR_EACH (const Pool, pool, planner->pools)
        if (room_in_pool(planner, pool, NULL))
            FOR_EACH (Demand, demand, planner->demands)
                if (demand->matches[pool->group->index] == MATCH_YES)
                    demand->wanted = MATCH_YES;
}

/* A group that was cut off by its maximum was filled before the groups that took the rest. */
static bool was_filled_earlier(const Planner *planner, const Pool *pool, const Pool *other) {
    bool is_full = !room_in_pool(planner, pool, NULL);
    if (is_full != !room_in_pool(planner, other, NULL))
        return is_full;
    return pool->group->last_increase < other->group->last_increase;
}

/* The order matters: if pods that could go anywhere took the nodes ordered for choosy pods, those
 * would be ordered again. So a group goes first if it can take all the pods that suit it, as the
 * group that won a round did; failing that, the one that is likeliest to have won earlier. */
static void fill_coming_nodes(Planner *planner) {
    Arena scratch = {0};
    LIST(Pool *) open = {0};
    FOR_EACH (Pool, pool, planner->pools)
        if (pool->coming.count)
            LIST_PUSH(&scratch, open, pool);

    while (open.count) {
        size_t still_open = 0;
        Pool *earliest = NULL;
        Packing earliest_packing = {0};
        FOR_EACH (Pool *, pool, open) {
            Packing packing = binpack_try(planner, *pool, 0);
            if (packing.pods && !packing.pods_left) {
                binpack_commit(planner, *pool, packing);
            } else if (packing.pods) {
                if (!earliest || was_filled_earlier(planner, *pool, earliest)) {
                    earliest = *pool;
                    earliest_packing = packing;
                }
                open.items[still_open++] = *pool;
            }
        }
        if (earliest && still_open == open.count)
            binpack_commit(planner, earliest, earliest_packing);
        open.count = still_open;
    }
    arena_free(&scratch);
}

static bool grow_one_group(Planner *planner, Expanders *expanders) {
    Arena scratch = {0};
    Options options = {0};
    FOR_EACH (Pool, pool, planner->pools) {
        int64_t room = room_in_pool(planner, pool, NULL);
        Packing packing = room ? binpack_try(planner, pool, room) : (Packing){0};
        if (packing.pods)
            LIST_PUSH(&scratch, options, (Option){pool, packing});
    }
    if (options.count) {
        ExpanderSteps steps = {0};
        Option chosen = expanders_choose(expanders, options, &steps);
        if (!chosen.pool->ordered) {
            chosen.pool->steps = steps;
            LIST_PUSH(planner->arena, planner->grown, chosen.pool);
        }
        binpack_commit(planner, chosen.pool, chosen.packing);
    }
    arena_free(&scratch);
    return options.count > 0;
}

static const char *describe_choice(Arena *arena, ExpanderSteps steps) {
    size_t options = 0;
    FOR_EACH (const ExpanderStep, step, steps)
        options += step->position == 1;
    if (options <= 1)
        return "no other group could help";
    return arena_format(arena, "%s chose it among %zu groups",
                        steps.items[steps.count - 1].expander, options);
}

static void decide(Planner *planner, const Pool *pool) {
    Arena *arena = planner->arena;
    const Group *group = pool->group;
    const int64_t *capacity = group->template.capacity;
    const char *first_pod = pool->first_demand->pods->first_pod;
    const char *pods =
        pool->pods == 1
            ? arena_format(arena, "a pending pod like %s needs", first_pod)
            : arena_format(arena, "%zu pending pods, such as %s, need", pool->pods, first_pod);
    const char *detail = arena_format(arena, "%s %" PRId64 " node%s of %s CPU%s and %s; %s", pods,
                                      pool->ordered, text_plural(pool->ordered),
                                      quantity_format(arena, "cpu", capacity[RESOURCE_CPU]),
                                      capacity[RESOURCE_CPU] > 1000 ? "s" : "",
                                      quantity_format(arena, "memory", capacity[RESOURCE_MEMORY]),
                                      describe_choice(arena, pool->steps));
    LIST_PUSH(arena, planner->plan->decisions,
              (Decision){"scale-up", group, group->target_size, pool->ordered, REASON_PENDING_PODS,
                         detail, pool->steps});
}

/* That a pod would not fit says more than that the group is full, so it is checked first. */
static Cause explain_refusal(Planner *planner, const Demand *demand, const Pool *pool) {
    Refusal refusal = {planner->arena};
    size_t mark = layout_mark(planner->layout);
    if (pool->group->fault_reason ||
        match_empty_node(demand, planner_add_node(planner, pool->group), &refusal) != MATCH_NO)
        room_in_pool(planner, pool, &refusal);
    layout_rewind(planner->layout, mark);
    return (Cause){pool->group, refusal.reason, refusal.detail};
}

static void give_up(Planner *planner, Demand *demand) {
    PodVerdict *verdict = demand_serve(planner, demand, demand_waiting(demand), "unhelpable");
    FOR_EACH (const Pool, pool, planner->pools)
        LIST_PUSH(planner->arena, verdict->causes, explain_refusal(planner, demand, pool));
    if (!verdict->causes.count)
        LIST_PUSH(planner->arena, verdict->causes,
                  (Cause){NULL, REASON_NO_NODE_GROUPS, "no node group was found"});
}

void scale_up(Planner *planner) {
    if (!planner->demands.count)
        return;
    match_groups(planner);
    Expanders *expanders = expanders_open(planner);
    do {
        prefer_sure_groups(planner);
        fill_coming_nodes(planner);
    } while (grow_one_group(planner, expanders));

    FOR_EACH (Pool *, pool, planner->grown)
        decide(planner, *pool);
    FOR_EACH (Demand, demand, planner->demands)
        if (demand_waiting(demand))
            give_up(planner, demand);
}
