/* The node's domain may hold no pod that this one avoids, and none that avoids this one. */
#include <inttypes.h>

#include "fit/census.h"
#include "fit/rules.h"

static bool is_clear(Layout *layout, Tally *tally, const Slot *slot, const char *which,
                     Refusal *refusal) {
    int64_t pods = tally_at(tally, slot);
    if (pods > 0)
        REFUSE(refusal, REASON_POD_ANTI_AFFINITY, "%s has %" PRId64 " of the pods that %s",
               domain_name(refusal->arena, layout, tally_term(tally), slot), pods, which);
    return pods <= 0;
}

bool rule_pod_anti_affinity(Layout *layout, const Shape *shape, const Slot *slot,
                            Refusal *refusal) {
    FOR_EACH (const TopologyTerm *, term, shape->needs->anti_affinity)
        if (!is_clear(layout, census_of_matches(layout->census, *term, shape), slot, "it avoids",
                      refusal))
            return false;
    Tallies avoiders = census_of_avoiders(layout->census, shape);
    FOR_EACH (Tally *, tally, avoiders)
        if (!is_clear(layout, *tally, slot, "avoid it", refusal))
            return false;
    return true;
}
