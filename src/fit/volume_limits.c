/* A CSI driver attaches only so many volumes to a node. Pods that share a volume count it once. A
 * volume whose pod has gone counts for as long as it has a VolumeAttachment. */

#include "fit/rules.h"

/* The volumes of one driver, each once. */
typedef struct {
    Arena *arena;
    const Symbol *driver;
    LIST(const Symbol *) handles;
} Attached;

static void attach(Attached *attached, Attachment volume) {
    if (volume.driver != attached->driver)
        return;
    FOR_EACH (const Symbol *, handle, attached->handles)
        if (*handle == volume.handle)
            return;
    LIST_PUSH(attached->arena, attached->handles, volume.handle);
}

static void attach_all(Attached *attached, Attachments volumes) {
    FOR_EACH (const Attachment, volume, volumes)
        attach(attached, *volume);
}

/* A claim that has no volume yet will get one of its own. */
static void attach_pod(Attached *attached, const Needs *needs) {
    FOR_EACH (const Claim *, each, needs->claims) {
        const Claim *claim = *each;
        if (claim->volume)
            attach(attached, (Attachment){claim->volume->driver, claim->volume->handle});
        else if (claim->class)
            attach(attached, (Attachment){claim->class->driver, claim->name});
    }
    attach_all(attached, needs->attachments);
}

/* To the scheduler a volume is new unless a pod of the node uses it. So one that is still attached
 * from an earlier pod counts twice. */
static bool is_within(AttachLimit limit, const Needs *needs, const Slot *slot, Arena *scratch,
                      Refusal *refusal) {
    Attached attached = {scratch, limit.driver};
    FOR_EACH (const Move, move, slot->moves)
        attach_pod(&attached, move->shape->needs);
    const size_t of_pods = attached.handles.count;
    attach_pod(&attached, needs);
    const size_t more = attached.handles.count - of_pods;
    if (!more)
        return true;
    attached.handles.count = of_pods;
    attach_all(&attached, slot->node->attachments);
    const size_t present = attached.handles.count;
    if ((int64_t)(present + more) <= limit.volumes)
        return true;
    REFUSE(refusal, FACT_ATTACH_LIMIT, .key = limit.driver->text, .needed = (int64_t)more,
           .limit = limit.volumes, .used = (int64_t)present, .count = (int64_t)(present - of_pods));
    return false;
}

bool rule_volume_limits(const Shape *shape, const Slot *slot, Refusal *refusal) {
    if (!shape->needs->claims.count && !shape->needs->attachments.count)
        return true;
    Arena scratch = {0};
    bool fits = true;
    FOR_EACH (const AttachLimit, limit, slot->node->attach_limits)
        fits = fits && is_within(*limit, shape->needs, slot, &scratch, refusal);
    arena_free(&scratch);
    return fits;
}
