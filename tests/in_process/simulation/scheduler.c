#include "scheduler.h"

/* From choosing a node to binding the pod, in which the node may be tainted. */
#define LONGEST_BINDING_TIME (2 * SECOND)

Seat *floor_find(Floor *floor, const Object *node) {
    FOR_EACH (Seat, seat, *floor)
        if (seat->node == node)
            return seat;
    return NULL;
}

static Seat *add_seat(Floor *floor, const SimGroup *group) {
    REQUIRE(floor->count < COUNT_OF(floor->items), "bounds", "the cluster has far too many nodes");
    Seat *seat = &floor->items[floor->count++];
    *seat = (Seat){NULL, group->pool, group->millicores, .is_ready = true};
    return seat;
}

Seat *floor_add_node(Floor *floor, const SimGroup *group) {
    Seat *seat = add_seat(floor, group);
    FOR_EACH (const SimWorkload, workload, world.workloads)
        seat_add_pods(seat, workload, workload->is_daemon);
    return seat;
}

void seat_add_pods(Seat *seat, const SimWorkload *workload, int64_t count) {
    seat->pods[workload->index] += count;
    seat->free_millicores -= count * workload->millicores;
}

void seat_add_pod(Seat *seat, const Object *pod) {
    seat->pods[pod->workload->index]++;
    seat->free_millicores -= pod->millicores;
}

void floor_read(Floor *floor, int64_t version, FloorView view) {
    floor->count = 0;
    for (Object *node = world.nodes.first; node; node = node->next) {
        const json_t *json = object_at(node, version);
        if (!json)
            continue;
        Seat *seat = add_seat(floor, node->group);
        seat->node = node;
        seat->is_ready = is_ready(json);
        seat->is_closed = has_taint(json, DELETION_TAINT) || is_cordoned(json);
        seat->is_shunned = has_taint(json, CANDIDATE_TAINT);
    }
    for (Object *pod = world.pods.first; pod; pod = pod->next) {
        const json_t *json = object_at(pod, version);
        Seat *seat = json && pod->node ? floor_find(floor, pod->node) : NULL;
        if (!seat ||
            (view != FLOOR_AS_IT_IS && (is_deleting(json) || !json_at(json, "spec", "nodeName"))))
            continue;
        seat_add_pod(seat, pod);
        seat->ending_pods[pod->workload->index] += is_deleting(json);
    }
}

static bool is_in_pool(const Seat *seat, const SimWorkload *workload) {
    return !workload->pool || text_equal(workload->pool, seat->pool);
}

static int64_t staying_pods(const Seat *seat, const SimWorkload *workload) {
    return seat->pods[workload->index] - seat->ending_pods[workload->index];
}

/* A node that is tainted or not ready still counts as a place with few pods. */
static bool keeps_spread(const Floor *floor, const Seat *seat, const SimWorkload *workload) {
    FOR_EACH (const Seat, other, *floor)
        if (workload->most_skew && is_in_pool(other, workload) &&
            staying_pods(seat, workload) + 1 - staying_pods(other, workload) > workload->most_skew)
            return false;
    return true;
}

bool floor_fits(const Floor *floor, const Seat *seat, const SimWorkload *workload) {
    return seat->is_ready && (!seat->is_closed || workload->tolerates_drains) &&
           is_in_pool(seat, workload) && seat->free_millicores >= workload->millicores &&
           !(workload->is_solitary && seat->pods[workload->index]) &&
           keeps_spread(floor, seat, workload);
}

bool floor_fits_pod(const Floor *floor, const Seat *seat, const Object *pod) {
    SimWorkload as_admitted = *pod->workload;
    as_admitted.millicores = pod->millicores;
    return floor_fits(floor, seat, &as_admitted);
}

static bool is_refused(const Seat *seat, const SimWorkload *workload) {
    return workload->is_refused_everywhere ||
           (seat->node->refused_workloads & 1U << workload->index);
}

static int64_t score(const Seat *seat) {
    return roll(1000) - world.packing * seat->free_millicores - 100000 * (int64_t)seat->is_shunned;
}

static void mark_unschedulable(Object *pod, bool was_refused) {
    if (json_at(pod->json, "status", "conditions") && was_refused <= pod->was_refused)
        return;
    trace("%s is %s", pod->name, was_refused ? "refused, though it fits" : "unschedulable");
    pod->was_refused = was_refused;
    if (was_refused)
        world_note_new_demand();
    object_patch(pod,
                 "{'status': {'conditions': [{'type': 'PodScheduled', 'status': 'False',"
                 " 'reason': 'Unschedulable', 'message': '%s'}]}}",
                 was_refused ? REFUSAL_MESSAGE : "no node has room");
}

static void schedule(Floor *floor, Object *pod) {
    Seat *best = NULL;
    int64_t best_score = INT64_MIN;
    bool was_refused = false;
    FOR_EACH (Seat, seat, *floor) {
        if (!floor_fits_pod(floor, seat, pod))
            continue;
        if (is_refused(seat, pod->workload)) {
            was_refused = true;
            continue;
        }
        const int64_t points = score(seat);
        if (points > best_score) {
            best = seat;
            best_score = points;
        }
    }
    if (best) {
        seat_add_pod(best, pod);
        pod->node = best->node;
        pod->node->took_waiting_pod |=
            pod->workload->had_eviction && json_at(pod->json, "status", "conditions");
        pod->due_at = world.now + (one_in(4) ? roll(LONGEST_BINDING_TIME) : 0);
    } else {
        mark_unschedulable(pod, was_refused);
    }
}

void scheduler_step(void) {
    Floor floor;
    bool has_read = false;
    for (Object *pod = first_on(&world.pods); pod; pod = next_after(pod)) {
        if (!pod->node) {
            if (!has_read)
                floor_read(&floor, world.version, FLOOR_AS_IT_IS);
            has_read = true;
            schedule(&floor, pod);
        }
        if (pod->node && !pod->bound_version && world_has_reached(pod->due_at))
            workloads_bind(pod, pod->node);
    }
}
