#include "store/costs/meters.h"

void meter_update_group(GroupMeter *group, int64_t now) {
    const double seconds = (double)(now - group->read_at);
    const Spend step = group->price_finding ? (Spend){.cost = group->hourly_price * seconds / 3600}
                                            : (Spend){.unpriced_seconds = seconds};
    spend_add(&group->of_one_node, step, 1);
    spend_add(&group->whole, step, group->nodes);
    group->read_at = now;
}

void meter_update_node(NodeMeter *node, const PaidAmounts *weights, int64_t now) {
    GroupMeter *group = node->group;
    meter_update_group(group, now);
    Spend step = group->of_one_node;
    spend_add(&step, node->group_reading, -1);
    node->group_reading = group->of_one_node;
    if (!node->object_id)
        return;
    if (group->is_no_group)
        spend_add(&group->whole, step, 1);

    double whole = 0;
    for (PaidResource each = 0; each < PAID_COUNT; each++)
        whole += weights->of[each] * node->capacity.of[each];
    for (PaidResource each = 0; each < PAID_COUNT; each++) {
        const double capacity = node->capacity.of[each], requested = node->requested.of[each];
        if (capacity <= 0)
            continue;
        /* Pods that ask for more than there is share what there is. */
        const double share = weights->of[each] * capacity / MAX(capacity, requested) / whole;
        spend_add(&node->reading.per_unit[each], step, share);
        spend_add(&group->requested, step, share * requested);
    }
}

void meter_move_node(NodeMeter *node, GroupMeter *group, int64_t now) {
    meter_update_group(group, now);
    node->group = group;
    node->group_reading = group->of_one_node;
}

Spend meter_since(const NodeMeter *node, const MeterReading *earlier, const PaidAmounts *requests) {
    Spend spend = {0};
    for (PaidResource each = 0; each < PAID_COUNT; each++) {
        Spend step = node->reading.per_unit[each];
        spend_add(&step, earlier->per_unit[each], -1);
        spend_add(&spend, step, requests->of[each]);
    }
    return spend;
}
