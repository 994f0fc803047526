/* A pod that the scheduler refuses, though a node has room for it, is given one new node. */
#include <string.h>

#include "../scheduler.h"
#include "checks.h"

/* With room to spare, so that the order of packing does not matter. */
static bool all_have_room(const Floor *floor, const SimGroup *group) {
    Floor filled = *floor, grown = *floor;
    const Seat *new_node = floor_add_node(&grown, group);
    for (Object *pod = first_on(&world.pods); pod; pod = next_after(pod)) {
        if (pod->node || !floor_fits_pod(&grown, new_node, pod))
            continue;
        Seat *seat = filled.items, *end = seat + filled.count;
        while (seat < end && (seat->is_closed || !floor_fits_pod(&filled, seat, pod)))
            seat++;
        if (seat == end || !pod->was_refused)
            return false;
        seat_add_pod(seat, pod);
    }
    return true;
}

/* A node that never comes is no try. */
static bool will_deliver(const SimGroup *group) {
    return fleet_can_grow(group) &&
           world.now >= MAX(MAX(group->has_bad_image_until, group->out_of_stock_until),
                            MAX(group->lacks_template_until, group->set_is_paused_until)) &&
           world.now >= group->stalled_until;
}

/* One node is tried for several workloads. If another refused pod was bound to it, then it counts
 * as that pod's node, and this one may have another. */
static void charge_pod_that_took_the_node(Object *pod) {
    for (Object *other = world.pods.first; other && pod->node_ordered_at; other = other->next) {
        if (!other->was_refused || other->node_ordered_at || !other->node ||
            other->node->owner->created_at < pod->node_ordered_at)
            continue;
        other->node_ordered_at = pod->node_ordered_at;
        pod->node_ordered_at = 0;
    }
}

void refusals_note_growth(const SimGroup *group, int64_t nodes) {
    Floor floor;
    floor_read(&floor, world.version, FLOOR_AS_IT_IS);
    if (!world.calm_since || !will_deliver(group) || !all_have_room(&floor, group))
        return;
    const Object *example = NULL;
    for (Object *pod = first_on(&world.pods); pod && nodes; pod = next_after(pod)) {
        if (pod->node || !pod->was_refused)
            continue;
        example = pod;
        charge_pod_that_took_the_node(pod);
        if (pod->node_ordered_at)
            continue;
        nodes--;
        pod->node_ordered_at = world.now;
        tally("Checks", "new nodes for pods that the scheduler refuses", 1);
    }
    REQUIRE(!example || !nodes, "one-more-node",
            "%s grows again for %s, which the scheduler refuses", group->name, example->name);
}
