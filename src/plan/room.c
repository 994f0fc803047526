#include "plan/room.h"

#include <inttypes.h>

#include "fit/rules.h"

int64_t room_in_pool(const Planner *planner, const Pool *pool, Refusal *refusal) {
    const Group *group = pool->group;
    if (group->fault_reason) {
        REFUSE(refusal, group->fault_reason, "%s", group->fault_detail);
        return 0;
    }
    int64_t room = group->max_size - group->target_size - pool->ordered;
    if (room <= 0) {
        REFUSE(refusal, REASON_MAX_SIZE, "the group is at its maximum of %" PRId64,
               group->max_size);
        return 0;
    }
    int64_t step = planner->policy->max_nodes_per_scale_up;
    if (step && pool->ordered >= step)
        REFUSE(refusal, REASON_MAX_NODES_PER_SCALE_UP,
               "the group has grown by %" PRId64 ", the most for one pass", step);
    return step ? MIN(room, step - pool->ordered) : room;
}
