/* A pod's requests must fit in what the node's other pods leave of its allocatable. */
#include "base/quantity.h"
#include "base/text.h"
#include "fit/rules.h"

static uint64_t room_for(const Slot *slot, const Request *request) {
    uint64_t allocatable = (uint64_t)slot->node->allocatable[request->resource->index];
    return allocatable - MIN(allocatable, slot->used[request->resource->index]);
}

/* "needs 64 CPUs; a node offers 15 (16 less 1 in use)" */
static const char *explain(Arena *arena, const Slot *slot, const Request *request) {
    size_t index = request->resource->index;
    const char *name = request->resource->text;
    const char *amount = quantity_format(arena, name, request->amount);
    const char *need = index == RESOURCE_CPU    ? arena_format(arena, "%s CPU%s", amount,
                                                            request->amount > 1000 ? "s" : "")
                       : index == RESOURCE_PODS ? "a place for 1 pod"
                                                : arena_format(arena, "%s of %s", amount, name);
    int64_t allocatable = slot->node->allocatable[index];
    if (!allocatable)
        return arena_format(arena, "needs %s; a node offers none", need);
    const char *offer = quantity_format(arena, name, (int64_t)room_for(slot, request));
    if (!slot->used[index])
        return arena_format(arena, "needs %s; a node offers %s", need, offer);
    return arena_format(arena, "needs %s; a node offers %s (%s less %s %s)", need, offer,
                        quantity_format(arena, name, allocatable),
                        quantity_format(arena, name, (int64_t)MIN(slot->used[index], INT64_MAX)),
                        slot->node->object_id ? "in use" : "for its daemons");
}

bool rule_resources(const Shape *shape, const Slot *slot, Refusal *refusal) {
    Texts shortfalls = {0};
    FOR_EACH (const Request, request, shape->needs->requests) {
        if ((uint64_t)request->amount <= room_for(slot, request))
            continue;
        if (!refusal)
            return false;
        LIST_PUSH(refusal->arena, shortfalls, explain(refusal->arena, slot, request));
    }
    if (shortfalls.count)
        REFUSE(refusal, REASON_INSUFFICIENT_RESOURCE, "%s",
               texts_join(refusal->arena, shortfalls, ", and "));
    return !shortfalls.count;
}
