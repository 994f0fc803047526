/* For each term, the node's domain must hold a pod that matches all of the pod's terms. The first
 * of some pods that seek each other may go anywhere, or none of them could ever start. */
#include "fit/rules.h"
#include "fit/topology_counts.h"

bool rule_pod_affinity(Layout *layout, const Shape *shape, const Slot *slot, Refusal *refusal) {
    const TopologyTerm *unmet = NULL;
    int64_t anywhere = 0;
    FOR_EACH (const TopologyTerm *, term, shape->needs->affinity) {
        TermCount *counter = topology_counts_of_matches(layout->topology, *term, shape);
        int64_t pods = term_count_at(counter, slot);
        if (pods == NO_DOMAIN) {
            REFUSE(refusal, REASON_POD_AFFINITY, "seeks other pods by %s; a node has no such label",
                   (*term)->topology_key->text);
            return false;
        }
        unmet = pods ? unmet : *term;
        anywhere += term_count_total(counter);
    }
    if (!unmet || (!anywhere && term_counts(unmet, shape)))
        return true;
    REFUSE(refusal, REASON_POD_AFFINITY, "%s has none of the pods that it must be near",
           domain_name(refusal->arena, layout, unmet, slot));
    return false;
}
