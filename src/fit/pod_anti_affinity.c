/* The node's domain may hold no pod that this one avoids, and none that avoids this one. */
#include <inttypes.h>

#include "fit/rules.h"
#include "fit/topology_counts.h"

static bool is_clear(Layout *layout, TermCount *counter, const Slot *slot, const char *which,
                     Refusal *refusal) {
    int64_t pods = term_count_at(counter, slot);
    if (pods > 0)
        REFUSE(refusal, REASON_POD_ANTI_AFFINITY, "%s has %" PRId64 " of the pods that %s",
               domain_name(refusal->arena, layout, term_count_term(counter), slot), pods, which);
    return pods <= 0;
}

bool rule_pod_anti_affinity(Layout *layout, const Shape *shape, const Slot *slot,
                            Refusal *refusal) {
    FOR_EACH (const TopologyTerm *, term, shape->needs->anti_affinity)
        if (!is_clear(layout, topology_counts_of_matches(layout->topology, *term, shape), slot,
                      "it avoids", refusal))
            return false;
    TermCounts avoiders = topology_counts_of_avoiders(layout->topology, shape);
    FOR_EACH (TermCount *, counter, avoiders)
        if (!is_clear(layout, *counter, slot, "avoid it", refusal))
            return false;
    return true;
}
