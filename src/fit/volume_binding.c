/* A bound claim's volume must be reachable from the node. A claim that waits for its pod needs a
 * free volume that is, or a class that can make one there. */
#include "base/quantity.h"
#include "fit/rules.h"

typedef LIST(const Volume *) Volumes;

static bool is_reserved_for(const Volume *volume, const Claim *claim) {
    return volume->reserved_for == claim->name &&
           (!volume->reserved_uid || volume->reserved_uid == claim->uid);
}

static bool could_serve(const Volume *volume, const Claim *claim, Volumes taken) {
    FOR_EACH (const Volume *, other, taken)
        if (*other == volume)
            return false;
    return !volume->is_deleting && volume->terms.bytes >= claim->terms.bytes &&
           volume->terms.volume_mode == claim->terms.volume_mode &&
           volume->terms.attributes_class == claim->terms.attributes_class;
}

static bool is_free_for(const Volume *volume, const Claim *claim) {
    return !volume->reserved_for && volume->is_available &&
           !(claim->terms.access_modes & ~volume->terms.access_modes) &&
           (!claim->selector.is_set || selector_selects(claim->selector, volume->labels));
}

/* A volume that is reserved for the claim is its only choice. Otherwise it takes the smallest. */
static const Volume *find_volume(const Claim *claim, const Node *node, Volumes taken) {
    const Volume *smallest = NULL;
    FOR_EACH (const Volume *, each, claim->class->unbound_volumes) {
        const Volume *volume = *each;
        bool is_reserved = is_reserved_for(volume, claim);
        if (!(is_reserved || (!smallest && is_free_for(volume, claim))) ||
            !could_serve(volume, claim, taken))
            continue;
        bool is_reachable = node_terms_match(volume->node_affinity, node) != MATCH_NO;
        if (is_reserved)
            return is_reachable ? volume : NULL;
        smallest = is_reachable ? volume : NULL;
    }
    return smallest;
}

static Match has_room(const Claim *claim, const Node *node) {
    Match any = claim->class->reports_room && claim->terms.bytes ? MATCH_NO : MATCH_YES;
    FOR_EACH (const StorageRoom, room, claim->class->rooms) {
        if (any != MATCH_YES && room->nodes.is_set && room->bytes >= claim->terms.bytes) {
            Match match = requirements_match(room->nodes.requirements, node->labels, NULL);
            any = MAX(any, match);
        }
    }
    return any;
}

static Match can_provision(const Claim *claim, const Node *node, Refusal *refusal) {
    const StorageClass *class = claim->class;
    Match allowed = node_terms_match(class->topologies, node), roomy = has_room(claim, node);
    if (!class->driver)
        REFUSE(refusal, REASON_VOLUME_BINDING,
               "no free volume suits the claim %s there, and its class %s makes none",
               claim->name->text, class->name->text);
    else if (allowed == MATCH_NO)
        REFUSE(refusal, REASON_VOLUME_BINDING, "the class %s of the claim %s %s", class->name->text,
               claim->name->text, node_terms_explain(refusal->arena, class->topologies, node));
    else if (roomy == MATCH_NO)
        REFUSE(refusal, REASON_VOLUME_BINDING,
               "%s reports no room there for the %s of the claim %s", class->driver->text,
               quantity_format(refusal->arena, "storage", claim->terms.bytes), claim->name->text);
    return class->driver ? MIN(allowed, roomy) : MATCH_NO;
}

static Match match_claim(const Claim *claim, const Node *node, Arena *scratch, Volumes *taken,
                         Refusal *refusal) {
    if (claim->problem) {
        REFUSE(refusal, REASON_VOLUME_UNAVAILABLE, "the claim %s %s", claim->name->text,
               claim->problem);
        return MATCH_NO;
    }
    if (claim->volume) {
        Match match = node_terms_match(claim->volume->node_affinity, node);
        if (match == MATCH_NO)
            REFUSE(refusal, REASON_VOLUME_NODE_AFFINITY, "the volume %s %s",
                   claim->volume->name->text,
                   node_terms_explain(refusal->arena, claim->volume->node_affinity, node));
        return match;
    }
    if (claim->selected_node && claim->selected_node != node->name) {
        REFUSE(refusal, REASON_VOLUME_BINDING,
               "the volume of the claim %s is being made for node %s", claim->name->text,
               claim->selected_node->text);
        return MATCH_NO;
    }
    const Volume *volume = claim->selected_node ? NULL : find_volume(claim, node, *taken);
    if (!volume)
        return can_provision(claim, node, refusal);
    LIST_PUSH(scratch, *taken, volume);
    return node_terms_match(volume->node_affinity, node);
}

/* A pod's claims are sorted by size, so a small one does not take the only large volume. */
Match rule_volume_binding(const Cluster *cluster, const Shape *shape, const Node *node,
                          Refusal *refusal) {
    Arena scratch = {0};
    Volumes taken = {0};
    Match all = MATCH_YES;
    for (size_t i = 0; i < shape->needs->claims.count && all != MATCH_NO; i++) {
        Match match = match_claim(shape->needs->claims.items[i], node, &scratch, &taken, refusal);
        all = MIN(all, match);
    }
    arena_free(&scratch);
    return all;
}
