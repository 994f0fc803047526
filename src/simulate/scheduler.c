#include "simulate/scheduler.h"

#include "fit/fit.h"
#include "simulate/daemons.h"
#include "simulate/placement.h"

/* A daemon is there before its node is ready for any other pod. */
static int compare_in_queue(const void *left, const void *right) {
    const SimPod *a = *(SimPod *const *)left, *b = *(SimPod *const *)right;
    if (!a->daemon != !b->daemon)
        return a->daemon ? -1 : 1;
    if (a->shape->needs->priority != b->shape->needs->priority)
        return COMPARE(b->shape->needs->priority, a->shape->needs->priority);
    return a->created_at != b->created_at ? COMPARE(a->created_at, b->created_at)
                                          : COMPARE(a->number, b->number);
}

static bool accepts(const Placement *placement, const Shape *shape, const Slot *slot) {
    return slot->node->is_ready && fit_slot(placement->layout, shape, slot, NULL);
}

/* In a large cluster it scores only the first nodes that fit, and starts where it last stopped. */
static SimNode *choose_node(SimCluster *cluster, const Shape *shape, Slots *found, Arena *scratch) {
    Placement *placement = &cluster->placement;
    const Slots slots = placement->layout->slots;
    const size_t enough = scorer_nodes_to_find(slots.count);
    found->count = 0;
    for (size_t tried = 0; tried < slots.count && found->count < enough; tried++) {
        Slot *slot = slots.items[cluster->next_node++ % slots.count];
        if (accepts(placement, shape, slot))
            LIST_PUSH(scratch, *found, slot);
    }
    scorer_keep_best(placement->scorer, shape, found);
    return found->count
               ? placement->nodes.items[found->items[cluster_roll(cluster, found->count)]->index]
               : NULL;
}

/* The fewest pods, of the lowest priority, without which this one would fit. None if there are no
 * such. */
static SimPods find_victims(const Placement *placement, const Shape *shape, const SimNode *node,
                            Arena *scratch) {
    SimPods lesser = {0}, victims = {0};
    for (SimPod *pod = node->pods; pod; pod = pod->next)
        if (pod->state == POD_RUNNING && !pod->daemon &&
            pod->shape->needs->priority < shape->needs->priority)
            LIST_PUSH(scratch, lesser, pod);
    LIST_SORT(lesser, compare_in_queue);
    const size_t mark = layout_mark(placement->layout);
    bool fits = false;
    while (lesser.count && !fits) {
        LIST_PUSH(scratch, victims, lesser.items[--lesser.count]);
        layout_evict(placement->layout, node->slot, lesser.items[lesser.count]->shape);
        fits = accepts(placement, shape, node->slot);
    }
    layout_rewind(placement->layout, mark);
    return fits ? victims : (SimPods){0};
}

static bool is_less_harm(SimPods a, SimPods b) {
    const int64_t highest_of_a = a.items[a.count - 1]->shape->needs->priority,
                  highest_of_b = b.items[b.count - 1]->shape->needs->priority;
    return highest_of_a != highest_of_b ? highest_of_a < highest_of_b : a.count < b.count;
}

static SimNode *preempt(SimCluster *cluster, const Shape *shape) {
    const Placement *placement = &cluster->placement;
    if (shape->needs->never_preempts || shape->needs->priority <= placement->lowest_priority)
        return NULL;
    Arena scratch = {0};
    SimPods best = {0};
    FOR_EACH (SimNode *, node, placement->nodes) {
        const SimPods victims = find_victims(placement, shape, *node, &scratch);
        if (victims.count && (!best.count || is_less_harm(victims, best)))
            best = victims;
    }
    SimNode *node = best.count ? best.items[0]->node : NULL;
    FOR_EACH (SimPod *, victim, best)
        pods_displace(cluster, *victim, 0);
    arena_free(&scratch);
    return node;
}

static void place_daemon(SimCluster *cluster, SimPod *pod) {
    if (accepts(&cluster->placement, pod->shape, pod->node->slot))
        pods_bind(cluster, pod, pod->node);
    else
        pods_remove(cluster, pod);
}

static SimPods make_queue(const SimCluster *cluster, Arena *scratch) {
    SimPods queue = {0};
    for (SimPod *pod = cluster->waiting; pod; pod = pod->next)
        if (!pod->was_refused || cluster->placement.has_more_room || fit_can_improve(pod->shape))
            LIST_PUSH(scratch, queue, pod);
    LIST_SORT(queue, compare_in_queue);
    return queue;
}

/* Returns whether another round could place more. */
static bool run_round(SimCluster *cluster, Arena *scratch) {
    Placement *placement = &cluster->placement;
    placement_prepare(cluster);
    const SimPods queue = make_queue(cluster, scratch);
    bool *is_refused = ARENA_ARRAY(scratch, bool, placement->shapes), has_placed = false,
         may_improve = false;
    Slots found = {0};
    placement->has_more_room = cluster->has_new_pods = false;
    FOR_EACH (SimPod *, each, queue) {
        SimPod *pod = *each;
        const Shape *shape = pod->shape;
        if (pod->daemon) {
            place_daemon(cluster, pod);
            continue;
        }
        SimNode *node =
            is_refused[shape->index] ? NULL : choose_node(cluster, shape, &found, scratch);
        if (!node && !is_refused[shape->index] && (node = preempt(cluster, shape))) {
            pods_bind(cluster, pod, node);
            if (!placement->layout)
                return true;
        } else if (node) {
            pods_bind(cluster, pod, node);
            has_placed = true;
        } else {
            pods_refuse(cluster, pod);
            is_refused[shape->index] = true;
            may_improve |= fit_can_improve(shape);
        }
    }
    return (has_placed && may_improve) || cluster->has_new_pods;
}

void scheduler_run(SimCluster *cluster) {
    if (cluster->needs_daemons)
        daemons_start(cluster);
    bool may_place = cluster->has_new_pods || cluster->placement.has_more_room;
    while (may_place && cluster->waiting && !db_has_failed(cluster->db)) {
        Arena scratch = {0};
        may_place = run_round(cluster, &scratch);
        arena_free(&scratch);
    }
}
