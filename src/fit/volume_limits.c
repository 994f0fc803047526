/* A CSI driver attaches only so many volumes to a node. Pods that share a volume count it once. */
#include <inttypes.h>

#include "fit/rules.h"

typedef LIST(const Symbol *) Attachments;

/* A claim that has no volume yet will get one of its own. */
static void attach(Arena *arena, Attachments *attached, const Needs *needs, const Symbol *driver) {
    FOR_EACH (const Claim *, each, needs->claims) {
        const Claim *claim = *each;
        const Symbol *own_driver = claim->volume  ? claim->volume->driver
                                   : claim->class ? claim->class->driver
                                                  : NULL;
        const Symbol *identity = claim->volume ? claim->volume->handle : claim->name;
        bool is_new = own_driver == driver;
        for (size_t i = 0; is_new && i < attached->count; i++)
            is_new = attached->items[i] != identity;
        if (is_new)
            LIST_PUSH(arena, *attached, identity);
    }
}

bool rule_volume_limits(const Shape *shape, const Slot *slot, Refusal *refusal) {
    if (!shape->needs->claims.count)
        return true;
    Arena scratch = {0};
    bool fits = true;
    FOR_EACH (const AttachLimit, limit, slot->node->attach_limits) {
        Attachments attached = {0};
        FOR_EACH (const Move, move, slot->moves)
            attach(&scratch, &attached, move->shape->needs, limit->driver);
        size_t before = attached.count;
        attach(&scratch, &attached, shape->needs, limit->driver);
        if (attached.count > before && (int64_t)attached.count > limit->volumes) {
            REFUSE(refusal, REASON_VOLUME_LIMIT,
                   "needs %zu more of %s's volumes; a node attaches %" PRId64 ", and has %zu",
                   attached.count - before, limit->driver->text, limit->volumes, before);
            fits = false;
            break;
        }
    }
    arena_free(&scratch);
    return fits;
}
