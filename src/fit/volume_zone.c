/* A volume that is labelled with zones or regions serves only nodes in one of them. A node that has
 * no such label at all is taken to be in a cluster of one zone, and passes. */
#include "base/text.h"
#include "fit/rules.h"

#define BETA "failure-domain.beta.kubernetes.io/"
#define STABLE "topology.kubernetes.io/"

static const Symbol *key_on_node(const Symbols *symbols, const Node *node, const char *key) {
    const Symbol *symbol = symbols_find(symbols, key);
    return labels_find(node->labels, symbol) ? symbol : NULL;
}

static bool has_a_zone(const Symbols *symbols, const Node *node) {
    return key_on_node(symbols, node, STABLE "zone") ||
           key_on_node(symbols, node, STABLE "region") || key_on_node(symbols, node, BETA "zone") ||
           key_on_node(symbols, node, BETA "region");
}

/* A node that lacks the old spelling of a label answers with the new one. */
static Requirement as_node_spells_it(const Symbols *symbols, const Node *node, Requirement zone) {
    const char *key = zone.key->text;
    if (text_starts_with(key, BETA) && !labels_find(node->labels, zone.key)) {
        const Symbol *stable = key_on_node(
            symbols, node, text_ends_with(key, "zone") ? STABLE "zone" : STABLE "region");
        zone.key = stable ? stable : zone.key;
    }
    return zone;
}

Match volume_zones_match(const Symbols *symbols, Requirements zones, const Node *node,
                         Requirement *unmet) {
    Match all = MATCH_YES;
    if (!zones.count || !has_a_zone(symbols, node))
        return all;
    for (size_t i = 0; i < zones.count && all != MATCH_NO; i++) {
        *unmet = as_node_spells_it(symbols, node, zones.items[i]);
        const Match match = requirements_match((Requirements){unmet, 1}, node->labels, NULL);
        all = MIN(all, match);
    }
    return all;
}

Match rule_volume_zone(const Cluster *cluster, const Shape *shape, const Node *node,
                       Refusal *refusal) {
    Match all = MATCH_YES;
    FOR_EACH (const Claim *, claim, shape->needs->claims) {
        const Volume *volume = (*claim)->volume;
        if (!volume)
            continue;
        Requirement unmet;
        const Match match = volume_zones_match(&cluster->symbols, volume->zones, node, &unmet);
        if (match == MATCH_NO) {
            REFUSE_WITH(refusal, CAUSE_UNDER(refusal->arena,
                                             requirement_explain(refusal->arena, REASON_VOLUME_ZONE,
                                                                 &unmet, node->labels),
                                             FACT_OF_VOLUME, .name = volume->name->text));
            return MATCH_NO;
        }
        all = MIN(all, match);
    }
    return all;
}
