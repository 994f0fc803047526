/* For each term, the node's domain must hold a pod that matches all of the pod's terms. The first
 * of some pods that seek each other may go anywhere, or none of them could ever start. */
#include "fit/rules.h"
#include "fit/topology_counts.h"

bool rule_pod_affinity(Layout *layout, const Shape *shape, const Slot *slot, Refusal *refusal) {
    const TopologyTerm *unmet = NULL;
    const TermCount *unmet_count = NULL;
    int64_t anywhere = 0;
    FOR_EACH (const TopologyTerm *, term, shape->needs->affinity) {
        TermCount *counter = topology_counts_of_matches(layout->topology, *term, shape);
        int64_t pods = term_count_at(counter, slot);
        if (pods == NO_DOMAIN) {
            REFUSE(refusal, FACT_AFFINITY_KEY_MISSING, .key = (*term)->topology_key->text);
            return false;
        }
        if (!pods) {
            unmet = *term;
            unmet_count = counter;
        }
        anywhere += term_count_total(counter);
    }
    if (!unmet || (!anywhere && term_counts(unmet, shape)))
        return true;
    REFUSE_WITH(refusal, term_count_explain(refusal->arena, unmet_count, slot,
                                            CAUSE(refusal->arena, FACT_NO_SOUGHT_POD)));
    return false;
}
