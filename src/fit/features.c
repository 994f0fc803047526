/* A node must declare each kubelet feature that the pod needs. Only a node can say which it has, so
 * a group that has never had one may do. */
#include "fit/rules.h"

static bool declares(const Node *node, const Symbol *feature) {
    FOR_EACH (const Symbol *, declared, node->features)
        if (*declared == feature)
            return true;
    return false;
}

Match rule_features(const Cluster *cluster, const Shape *shape, const Node *node,
                    Refusal *refusal) {
    FOR_EACH (const Symbol *, feature, shape->needs->features) {
        if (declares(node, *feature))
            continue;
        if (node->has_unknown_features)
            return MATCH_MAYBE;
        REFUSE(refusal, FACT_FEATURE_MISSING, .key = (*feature)->text);
        return MATCH_NO;
    }
    return MATCH_YES;
}
