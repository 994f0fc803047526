/* A pod must tolerate each NoSchedule and NoExecute taint of its node. */
#include "fit/rules.h"

static bool is_tolerated(const Needs *needs, const Taint *taint) {
    FOR_EACH (const Toleration, toleration, needs->tolerations)
        if ((!toleration->key || toleration->key == taint->key) &&
            (!toleration->value || toleration->value == taint->value) &&
            (toleration->effect == EFFECT_ANY || toleration->effect == taint->effect))
            return true;
    return false;
}

Match rule_taints(const Shape *shape, const Node *node, Refusal *refusal) {
    FOR_EACH (const Taint, taint, node->taints) {
        if (taint->effect >= EFFECT_NO_SCHEDULE && !is_tolerated(shape->needs, taint)) {
            REFUSE(refusal, REASON_UNTOLERATED_TAINT, "does not tolerate the taint %s%s%s:%s",
                   taint->key->text, *taint->value->text ? "=" : "", taint->value->text,
                   effect_text(taint->effect));
            return MATCH_NO;
        }
    }
    return MATCH_YES;
}
