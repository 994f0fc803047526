/* Which nodes each claim lets its pod use. */
#include "base/text.h"
#include "rightsize/rooms/places.h"

static Reach *add_reach(Rooms *rooms, Table *table, const Observation *object) {
    return *table_place(table, object->name) = ARENA_NEW(&rooms->arena, Reach);
}

static void add_volume_key(Rooms *rooms, const char *key) {
    if (!texts_contain(rooms->volume_keys, key))
        LIST_PUSH(&rooms->arena, rooms->volume_keys, key);
}

static void add_volume(void *context, const Observation *object) {
    Rooms *rooms = context;
    Symbols *symbols = &rooms->symbols;
    const Labels labels = labels_from_json(symbols, json_at(object->metadata, "labels"));
    *add_reach(rooms, &rooms->volumes, object) =
        (Reach){volume_affinity_from_json(symbols, json_at(object->spec, "nodeAffinity")),
                volume_zones_from_labels(symbols, labels), true};
}

/* Only a class that makes a volume where the pod goes has a reach that is known beforehand. One
 * that makes none hands out existing volumes, most often local disks. */
static void add_class(void *context, const Observation *object) {
    Rooms *rooms = context;
    const NodeTerms terms =
        node_terms_from_json(&rooms->symbols, json_at(object->spec, "topologies"));
    FOR_EACH (const NodeTerm, term, terms)
        FOR_EACH (const Requirement, requirement, term->labels)
            add_volume_key(rooms, requirement->key->text);
    if (!json_at(object->spec, "driver"))
        add_volume_key(rooms, HOSTNAME_LABEL);
    else if (json_true_at(object->spec, "waits_for_pod"))
        add_reach(rooms, &rooms->classes, object)->terms = terms;
}

static void add_claim(void *context, const Observation *object) {
    Rooms *rooms = context;
    const char *volume = json_text_at(object->status, "volume");
    const char *class = text_or(json_text_at(object->spec, "class"), "");
    Reach *reach =
        volume ? table_find(&rooms->volumes, volume) : table_find(&rooms->classes, class);
    if (reach && (volume || !json_at(object->status, "selected_node")))
        *table_place(&rooms->claims, object->namespace, object->name) = reach;
}

void volumes_load(Rooms *rooms, ObjectSource source) {
    add_volume_key(rooms, "topology.kubernetes.io/zone");
    objects_visit(source, "volume", add_volume, rooms);
    objects_visit(source, "storage-class", add_class, rooms);
    objects_visit(source, "claim", add_claim, rooms);
}

bool place_is_within(const Rooms *rooms, const Place *place, const Reach *reach) {
    Requirement unmet;
    return node_terms_match(reach->terms, &place->node) != MATCH_NO &&
           volume_zones_match(&rooms->symbols, reach->zones, &place->node, &unmet) != MATCH_NO;
}
