/* A bound claim's volume must be reachable from the node. A claim that waits for its pod needs a
 * free volume that is, or a class that can make one there. A free volume serves one claim, so a
 * layout notes which have been promised to the pods that it has placed. */

#include "fit/rules.h"

typedef struct {
    const Claim *claim;
    const Volume *volume;
} Choice;

/* The search for the volumes of one pod on one node. */
typedef struct {
    const Node *node;
    const VolumePromises *promises; /* NULL to leave other pods out of it */
    Arena scratch;
    LIST(Choice) choices;
} Binding;

static const Symbol *promised_to(const Binding *binding, const Volume *volume) {
    return binding->promises ? binding->promises->claims[volume->index] : NULL;
}

/* Pods may share a claim. The first to be placed settles its volume for the rest. */
static const Volume *settled_volume(const Binding *binding, const Claim *claim) {
    if (claim->volume || !binding->promises)
        return claim->volume;
    FOR_EACH (const Volume *, volume, claim->class->unbound_volumes)
        if (promised_to(binding, *volume) == claim->name)
            return *volume;
    return NULL;
}

static bool is_reserved_for(const Volume *volume, const Claim *claim) {
    return volume->reserved_for == claim->name &&
           (!volume->reserved_uid || volume->reserved_uid == claim->uid);
}

static bool could_serve(const Volume *volume, const Claim *claim, const Binding *binding) {
    FOR_EACH (const Choice, choice, binding->choices)
        if (choice->volume == volume)
            return false;
    return !promised_to(binding, volume) && !volume->is_deleting &&
           volume->terms.bytes >= claim->terms.bytes &&
           volume->terms.volume_mode == claim->terms.volume_mode &&
           volume->terms.attributes_class == claim->terms.attributes_class;
}

static bool is_free_for(const Volume *volume, const Claim *claim) {
    return !volume->reserved_for && volume->is_available &&
           !(claim->terms.access_modes & ~volume->terms.access_modes) &&
           (!claim->selector.is_set || selector_selects(claim->selector, volume->labels));
}

/* A volume that is reserved for the claim is its only choice. Otherwise it takes the smallest. */
static const Volume *find_volume(const Claim *claim, const Binding *binding) {
    const Volume *smallest = NULL;
    FOR_EACH (const Volume *, each, claim->class->unbound_volumes) {
        const Volume *volume = *each;
        bool is_reserved = is_reserved_for(volume, claim);
        if (!(is_reserved || (!smallest && is_free_for(volume, claim))) ||
            !could_serve(volume, claim, binding))
            continue;
        bool is_reachable = node_terms_match(volume->node_affinity, binding->node) != MATCH_NO;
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
        REFUSE(refusal, FACT_NO_FREE_VOLUME, .name = claim->name->text,
               .other_name = class->name->text);
    else if (allowed == MATCH_NO)
        REFUSE_WITH(refusal,
                    CAUSE_UNDER(refusal->arena,
                                node_terms_explain(refusal->arena, NULL, class->topologies, node),
                                FACT_OF_STORAGE_CLASS, .name = claim->name->text,
                                .other_name = class->name->text));
    else if (roomy == MATCH_NO)
        REFUSE(refusal, FACT_NO_STORAGE_CAPACITY, .key = class->driver->text, .resource = "storage",
               .needed = claim->terms.bytes, .name = claim->name->text);
    return class->driver ? MIN(allowed, roomy) : MATCH_NO;
}

static Match match_claim(const Claim *claim, Binding *binding, Refusal *refusal) {
    const Node *node = binding->node;
    if (claim->problem) {
        REFUSE(refusal, claim->problem, .name = claim->name->text);
        return MATCH_NO;
    }
    const Volume *volume = settled_volume(binding, claim);
    if (volume) {
        Match match = node_terms_match(volume->node_affinity, node);
        if (match == MATCH_NO)
            REFUSE_WITH(refusal,
                        CAUSE_UNDER(refusal->arena,
                                    node_terms_explain(refusal->arena, REASON_VOLUME_NODE_AFFINITY,
                                                       volume->node_affinity, node),
                                    FACT_OF_VOLUME, .name = volume->name->text));
        return match;
    }
    if (claim->selected_node && claim->selected_node != node->name) {
        REFUSE(refusal, FACT_VOLUME_FOR_OTHER_NODE, .name = claim->name->text,
               .node = claim->selected_node->text);
        return MATCH_NO;
    }
    volume = claim->selected_node ? NULL : find_volume(claim, binding);
    if (!volume)
        return can_provision(claim, node, refusal);
    LIST_PUSH(&binding->scratch, binding->choices, (Choice){claim, volume});
    return node_terms_match(volume->node_affinity, node);
}

/* A pod's claims are sorted by size, so a small one does not take the only large volume. */
static Match match_claims(const Needs *needs, Binding *binding, Refusal *refusal) {
    Match all = MATCH_YES;
    for (size_t i = 0; i < needs->claims.count && all != MATCH_NO; i++) {
        Match match = match_claim(needs->claims.items[i], binding, refusal);
        all = MIN(all, match);
    }
    return all;
}

Match rule_volume_binding(const Cluster *cluster, const Shape *shape, const Node *node,
                          Refusal *refusal) {
    Binding binding = {node};
    Match match = match_claims(shape->needs, &binding, refusal);
    arena_free(&binding.scratch);
    return match;
}

static bool may_take_free_volumes(const Needs *needs) {
    FOR_EACH (const Claim *, claim, needs->claims)
        if (!(*claim)->volume && !(*claim)->problem && (*claim)->class->unbound_volumes.count)
            return true;
    return false;
}

/* The same question again, without the volumes that have gone to other pods. */
bool rule_free_volumes(Layout *layout, const Shape *shape, const Slot *slot, Refusal *refusal) {
    if (!layout->promises->volumes.count || !may_take_free_volumes(shape->needs))
        return true;
    Binding binding = {slot->node, layout->promises};
    bool fits = match_claims(shape->needs, &binding, refusal) != MATCH_NO;
    arena_free(&binding.scratch);
    if (!fits)
        REFUSE_WITH(refusal, CAUSE_UNDER(refusal->arena, refusal->cause, FACT_AFTER_OTHER_CLAIMS));
    return fits;
}

size_t volumes_promise(Layout *layout, const Shape *shape, const Node *node) {
    if (!may_take_free_volumes(shape->needs))
        return 0;
    VolumePromises *promises = layout->promises;
    Binding binding = {node, promises};
    match_claims(shape->needs, &binding, NULL);
    FOR_EACH (const Choice, choice, binding.choices) {
        promises->claims[choice->volume->index] = choice->claim->name;
        LIST_PUSH(layout->arena, promises->volumes, choice->volume);
    }
    arena_free(&binding.scratch);
    return binding.choices.count;
}
