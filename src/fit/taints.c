/* A pod must tolerate each NoSchedule and NoExecute taint of its node. One that is in doubt
 * makes the node a last resort. */
#include "fit/rules.h"

bool needs_tolerate(const Needs *needs, const Taint *taint) {
    FOR_EACH (const Toleration, toleration, needs->tolerations)
        if ((!toleration->key || toleration->key == taint->key) &&
            (!toleration->value || toleration->value == taint->value) &&
            (toleration->effect == EFFECT_ANY || toleration->effect == taint->effect))
            return true;
    return false;
}

static bool bars(const Taint *taint, const Needs *needs) {
    return taint->effect >= EFFECT_NO_SCHEDULE && !needs_tolerate(needs, taint);
}

const Taint *needs_find_barring_taint(const Needs *needs, const Node *node) {
    FOR_EACH (const Taint, taint, node->taints)
        if (bars(taint, needs))
            return taint;
    return NULL;
}

Match rule_taints(const Cluster *cluster, const Shape *shape, const Node *node, Refusal *refusal) {
    Match match = MATCH_YES;
    FOR_EACH (const Taint, taint, node->taints) {
        if (!bars(taint, shape->needs))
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
