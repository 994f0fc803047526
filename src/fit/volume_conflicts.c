/* Storage that only one pod may use: a disk named in a pod's spec, within one node, and a
 * ReadWriteOncePod claim, within the cluster. */
#include "fit/rules.h"

bool rule_disks(const Shape *shape, const Slot *slot, Refusal *refusal) {
    FOR_EACH (const Disk, wanted, shape->needs->disks) {
        FOR_EACH (const Move, move, slot->moves) {
            FOR_EACH (const Disk, mounted, move->shape->needs->disks) {
                if (wanted->id == mounted->id && !(wanted->is_shared && mounted->is_shared)) {
                    REFUSE(refusal, FACT_DISK_IN_USE, .name = wanted->id->text);
                    return false;
                }
            }
        }
    }
    return true;
}

bool rule_exclusive_claims(Layout *layout, const Shape *shape, const Slot *slot, Refusal *refusal) {
    FOR_EACH (const Claim *, claim, shape->needs->claims) {
        if (((*claim)->terms.access_modes & ACCESS_ONE_POD) &&
            layout->claim_users[(*claim)->index]) {
            REFUSE(refusal, FACT_CLAIM_IN_USE, .name = (*claim)->name->text);
            return false;
        }
    }
    return true;
}
