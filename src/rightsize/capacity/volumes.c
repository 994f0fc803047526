/* Which nodes each claim lets its pod use. */
#include "base/text.h"
#include "model/roles.h"
#include "rightsize/capacity/candidates.h"

static VolumeTopology *add_topology(ClusterCapacity *capacity, Table *table,
                                    const Observation *object) {
    return *table_slot(table, object->name) = ARENA_NEW(&capacity->arena, VolumeTopology);
}

static void add_volume_key(ClusterCapacity *capacity, const char *key) {
    if (!texts_contain(capacity->volume_keys, key))
        LIST_PUSH(&capacity->arena, capacity->volume_keys, key);
}

static void add_volume(void *context, const Observation *object) {
    ClusterCapacity *capacity = context;
    Symbols *symbols = &capacity->symbols;
    const Labels labels = labels_from_json(symbols, json_at(object->metadata, "labels"));
    *add_topology(capacity, &capacity->volumes, object) =
        (VolumeTopology){volume_affinity_from_json(symbols, json_at(object->spec, "nodeAffinity")),
                         volume_zones_from_labels(symbols, labels), true};
}

/* A class's topology is known in advance only with WaitForFirstConsumer. A class with no
 * provisioner binds existing volumes, most often local disks. */
static void add_class(void *context, const Observation *object) {
    ClusterCapacity *capacity = context;
    const NodeTerms terms =
        node_terms_from_json(&capacity->symbols, json_at(object->spec, "topologies"));
    FOR_EACH (const NodeTerm, term, terms)
        FOR_EACH (const Requirement, requirement, term->labels)
            add_volume_key(capacity, requirement->key->text);
    if (!json_at(object->spec, "driver"))
        add_volume_key(capacity, HOSTNAME_LABEL);
    else if (json_true_at(object->spec, "waits_for_pod"))
        add_topology(capacity, &capacity->classes, object)->terms = terms;
}

static void add_claim(void *context, const Observation *object) {
    ClusterCapacity *capacity = context;
    const char *volume = json_text_at(object->status, "volume");
    const char *class = text_or(json_text_at(object->spec, "class"), "");
    VolumeTopology *topology =
        volume ? table_find(&capacity->volumes, volume) : table_find(&capacity->classes, class);
    if (topology && (volume || !json_at(object->status, "selected_node")))
        *table_slot(&capacity->claims, object->namespace, object->name) = topology;
}

void volumes_load(ClusterCapacity *capacity, ObjectSource source) {
    add_volume_key(capacity, "topology.kubernetes.io/zone");
    objects_visit(source, ROLE_VOLUME, add_volume, capacity);
    objects_visit(source, ROLE_STORAGE_CLASS, add_class, capacity);
    objects_visit(source, ROLE_CLAIM, add_claim, capacity);
}

bool candidate_can_attach(const ClusterCapacity *capacity, const CandidateNode *candidate,
                          const VolumeTopology *topology) {
    Requirement unmet;
    return node_terms_match(topology->terms, &candidate->node) != MATCH_NO &&
           volume_zones_match(&capacity->symbols, topology->zones, &candidate->node, &unmet) !=
               MATCH_NO;
}
