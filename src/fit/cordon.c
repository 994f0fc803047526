/* A node that is marked unschedulable takes only pods that tolerate the taint which says so. */
#include "fit/rules.h"

Match rule_cordon(const Cluster *cluster, const Shape *shape, const Node *node, Refusal *refusal) {
    if (!node->is_cordoned || !taint_repels(&cluster->cordon_taint, &shape->needs->tolerations))
        return MATCH_YES;
    REFUSE(refusal, FACT_NODE_CORDONED);
    return MATCH_NO;
}
