/* With the pod added, its domain may hold at most maxSkew more matching pods than the emptiest.
 * Zones with 3, 2 and 2 and a maxSkew of 1: the first would have 4 - 2 = 2 more, and is refused. */

#include "fit/rules.h"
#include "fit/topology_counts.h"

bool rule_spread(Layout *layout, const Shape *shape, const Slot *slot, Refusal *refusal) {
    FOR_EACH (const TopologyTerm *, each, shape->needs->spread) {
        const TopologyTerm *term = *each;
        TermCount *counter = topology_counts_of_matches(layout->topology, term, shape);
        int64_t pods = term_count_at(counter, slot);
        if (pods == NO_DOMAIN) {
            REFUSE(refusal, FACT_SPREAD_KEY_MISSING, .key = term->topology_key->text);
            return false;
        }
        pods += term_counts(term, shape);
        if (pods - term_count_least(counter) > term->max_skew) {
            REFUSE_WITH(refusal,
                        term_count_explain(refusal->arena, counter, slot,
                                           CAUSE(refusal->arena, FACT_SKEW_EXCEEDED, .count = pods,
                                                 .used = term_count_least(counter),
                                                 .limit = term->max_skew)));
            return false;
        }
    }
    return true;
}
