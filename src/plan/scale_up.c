/* Finds nodes for the pods that still wait.
 *
 * Each round fills the nodes that are coming anyway, packs what is left onto new nodes of every
 * group that has room, and lets the expanders pick one of those options. Rounds go on until no
 * group can help, so one pass grows every group that is needed. */
#include "base/clock.h"
#include "base/text.h"
#include "plan/balance.h"
#include "plan/distrust.h"
#include "plan/expander.h"
#include "plan/growth.h"
#include "plan/pool.h"
#include "plan/upcoming.h"

enum {
    GPU_BURST_SECONDS = 30, /* GPU nodes are dear, so a wrong first guess costs more */
    MAX_REPACKS = 5,
    FUTURE_SECONDS = 60, /* a pod from further ahead than this shows a wrong clock, not a burst */
};

static void match_groups(Planner *planner) {
    FOR_EACH (Demand, demand, planner->demands)
        demand->matches = ARENA_ARRAY(planner->arena, Match, planner->pools.count);
    FOR_EACH (const Group, group, planner->cluster->groups) {
        size_t mark = layout_mark(planner->layout);
        const Slot *empty = planner_add_node(planner, group, 0);
        FOR_EACH (Demand, demand, planner->demands)
            demand->matches[group->index] = growth_match(planner, demand->pods->shape, empty, NULL);
        layout_rewind(planner->layout, mark);
    }
}

/* Returns why to wait for the rest of a burst that has only just begun, or NULL. */
static const char *find_burst(const Planner *planner, bool of_gpu_pods) {
    int64_t now = planner->cluster->now, oldest = INT64_MAX;
    int64_t seconds = of_gpu_pods ? GPU_BURST_SECONDS : planner->policy->burst_seconds;
    FOR_EACH (const Demand, demand, planner->demands)
        if (demand_waiting(demand) && (!of_gpu_pods || demand->pods->shape->needs->wants_gpu))
            oldest = MIN(oldest, demand->pods->created_at);
    if (!seconds || oldest <= now - seconds || oldest > now + FUTURE_SECONDS)
        return NULL;
    return arena_format(planner->arena,
                        "the oldest waiting %spod is under %s old, and more may follow",
                        of_gpu_pods ? "GPU " : "", clock_format_duration(planner->arena, seconds));
}

static void raise_to_minimums(Planner *planner) {
    if (!planner->policy->enforces_min_size)
        return;
    FOR_EACH (Pool, pool, planner->pools) {
        const Group *group = pool->group;
        while (group->target_size + pool->ordered < group->min_size &&
               pool_may_grow(planner, pool, NULL)) {
            pool_order(planner, pool, 1);
            pool_keep_node(planner, pool, planner_add_node(planner, group, pool->coming.count));
            pool->for_minimum++;
        }
    }
}

static bool grow_one_group(Planner *planner, Expanders *expanders, Balance *balance) {
    Arena scratch = {0};
    Options options = {0};
    FOR_EACH (Pool, pool, planner->pools) {
        if (!pool_may_grow(planner, pool, NULL))
            continue;
        Packing packing = binpack_try(planner, pool, balance_peers(balance, pool, &scratch));
        if (packing.pods)
            LIST_PUSH(&scratch, options, packing);
    }
    if (options.count) {
        ExpanderSteps steps = {0};
        Packing chosen = expanders_choose(expanders, options, &steps);
        binpack_commit(planner, chosen);
        balance_record(balance, chosen.pool);
        FOR_EACH (Pool *, pool, chosen.sources)
            if (!(*pool)->steps.count && (*pool)->ordered > (*pool)->for_minimum)
                (*pool)->steps = steps;
    }
    arena_free(&scratch);
    return options.count > 0;
}

/* A group whose new node might be in the wrong zone is a last resort. */
static bool play_rounds(Planner *planner, Expanders *expanders, Balance *balance) {
    bool has_grown = false;
    for (planner->wanted = MATCH_YES; planner->wanted != MATCH_NO;) {
        coming_nodes_fill(planner);
        bool grows = grow_one_group(planner, expanders, balance);
        planner->wanted = grows ? MATCH_YES : planner->wanted - 1;
        has_grown |= grows;
    }
    return has_grown;
}

static bool cancel_empty_nodes(Planner *planner) {
    bool has_cancelled = false;
    FOR_EACH (Pool, pool, planner->pools) {
        size_t daemons = planner->plan->daemons[pool->group->index].count;
        while (pool->ordered > pool->for_minimum &&
               pool->coming.items[pool->coming.count - 1]->moves.count == daemons) {
            pool->coming.count--;
            pool_order(planner, pool, -1);
            has_cancelled = true;
        }
    }
    return has_cancelled;
}

/* Pods that depend on each other are packed a few in each round, and balanced groups all together.
 * The next pass would pack all the pods at once, a group at a time, and perhaps less tightly. So
 * that it orders nothing more, this pass does the same. */
static void grow_groups(Planner *planner, const Checkpoint *start) {
    Expanders *expanders = expanders_open(planner);
    Balance *balance = balance_open(planner);
    bool are_entangled = planner->policy->balances;
    FOR_EACH (const Demand, demand, planner->demands)
        are_entangled |= fit_can_improve(demand->pods->shape);
    int repacks = 0;
    for (; play_rounds(planner, expanders, balance) && are_entangled && repacks < MAX_REPACKS;
         repacks++)
        coming_nodes_empty(planner, start);
    if (repacks && cancel_empty_nodes(planner))
        play_rounds(planner, expanders, balance);
}

void scale_up(Planner *planner, GrowthOrder order) {
    match_groups(planner);
    if (order == MINIMUMS_FIRST)
        raise_to_minimums(planner);

    const Checkpoint *start = coming_nodes_note(planner);
    planner->wanted = MATCH_YES;
    coming_nodes_fill(planner);
    planner->new_pods = text_or(find_burst(planner, false), find_burst(planner, true));
    if (!planner->new_pods) {
        growth_note_unfit_groups(planner);
        do
            grow_groups(planner, start);
        while (distrust_pass_turn(planner));
    }
    if (order == PODS_FIRST)
        raise_to_minimums(planner);

    FOR_EACH (Pool *, pool, planner->grown)
        if ((*pool)->ordered)
            growth_decide(planner, *pool);
    FOR_EACH (Demand, demand, planner->demands) {
        if (demand_waiting(demand) && planner->new_pods)
            demand_serve_because(planner, demand, demand_waiting(demand), "ignored",
                                 (Cause){NULL, REASON_NEW_PODS, planner->new_pods});
        else if (demand_waiting(demand) && demand->awaits_turn)
            demand_serve_because(planner, demand, demand_waiting(demand), "ignored",
                                 (Cause){NULL, REASON_TRIAL_NODE, TRIAL_NODE_DETAIL});
        else if (demand_waiting(demand))
            growth_give_up(planner, demand);
    }
}
