#include "fit/rules.h"

static Match (*const NODE_RULES[])(const Shape *, const Node *, Refusal *) = {
    rule_taints,
    rule_node_affinity,
};

Match fit_node(const Shape *shape, const Node *node, Refusal *refusal) {
    Match all = MATCH_YES;
    for (size_t i = 0; i < COUNT_OF(NODE_RULES) && all != MATCH_NO; i++) {
        Match match = NODE_RULES[i](shape, node, refusal);
        all = MIN(all, match);
    }
    return all;
}

bool fit_slot(const Shape *shape, const Slot *slot, Refusal *refusal) {
    return rule_resources(shape, slot, refusal);
}
