/* A pod must tolerate each NoSchedule and NoExecute taint of its node. One that is in doubt
 * makes the node a last resort. */
#include "fit/rules.h"

const Taint *needs_find_untolerated_taint(const Needs *needs, const Node *node) {
    FOR_EACH (const Taint, taint, node->taints)
        if (taint_repels(taint, &needs->tolerations))
            return taint;
    return NULL;
}

Match rule_taints(const Cluster *cluster, const Shape *shape, const Node *node, Refusal *refusal) {
    Match match = MATCH_YES;
    FOR_EACH (const Taint, taint, node->taints) {
        if (!taint_repels(taint, &shape->needs->tolerations))
            continue;
        if (!taint->is_doubted) {
            REFUSE(refusal, FACT_UNTOLERATED_TAINT, .key = taint->key->text,
                   .value = taint->value->text, .effect = effect_text(taint->effect));
            return MATCH_NO;
        }
        match = MATCH_MAYBE;
    }
    return match;
}
