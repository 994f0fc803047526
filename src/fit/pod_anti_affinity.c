/* The node's domain may hold no pod that this one avoids, and none that avoids this one. */

#include "fit/rules.h"
#include "fit/topology_counts.h"

static bool is_clear(TermCount *counter, const Slot *slot, FactCode conflict, Refusal *refusal) {
    int64_t pods = term_count_at(counter, slot);
    if (pods > 0)
        REFUSE_WITH(refusal, term_count_explain(refusal->arena, counter, slot,
                                                CAUSE(refusal->arena, conflict, .count = pods)));
    return pods <= 0;
}

bool rule_pod_anti_affinity(Layout *layout, const Shape *shape, const Slot *slot,
                            Refusal *refusal) {
    FOR_EACH (const TopologyTerm *, term, shape->needs->anti_affinity)
        if (!is_clear(topology_counts_of_matches(layout->topology, *term, shape), slot,
                      FACT_AVOIDED_PODS, refusal))
            return false;
    TermCounts avoiders = topology_counts_of_avoiders(layout->topology, shape);
    FOR_EACH (TermCount *, counter, avoiders)
        if (!is_clear(*counter, slot, FACT_AVOIDING_PODS, refusal))
            return false;
    return true;
}
