/* Reads storage classes and free volumes at once, and each claim when a pod first names it. */
#include "base/text.h"
#include "sql.h"
#include "store/load/loader.h"

static VolumeTerms read_terms(Loader *loader, const json_t *spec) {
    static const char *const MODES[] = {"ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany",
                                        "ReadWriteOncePod"};
    VolumeTerms terms = {json_integer_at(spec, "bytes"),
                         .volume_mode = loader_symbol(loader, json_text_at(spec, "volumeMode")),
                         .attributes_class =
                             loader_symbol(loader, json_text_at(spec, "attributesClass"))};
    Texts modes = json_to_texts(&loader->scratch, json_at(spec, "accessModes"));
    for (size_t i = 0; i < COUNT_OF(MODES); i++)
        terms.access_modes |= (unsigned)texts_contain(modes, MODES[i]) << i;
    return terms;
}

static StorageClass *find_class(Loader *loader, const char *name) {
    return *loader_memo(loader, "class %s", text_or(name, ""));
}

static void add_volume(Loader *loader, Query *row) {
    json_t *metadata = row_json(row, "metadata"), *spec = row_json(row, "spec"),
           *status = row_json(row, "status");
    Volume *volume = *loader_memo(loader, "volume %s", row_text(row, "name")) =
        ARENA_NEW(loader->arena, Volume);
    *volume = (Volume){
        .index = loader->cluster->volume_count++,
        .name = loader_symbol(loader, row_text(row, "name")),
        .terms = read_terms(loader, spec),
        .labels = labels_from_json(&loader->cluster->symbols, json_at(metadata, "labels")),
        .node_affinity =
            volume_affinity_from_json(&loader->cluster->symbols, json_at(spec, "nodeAffinity")),
        .driver = loader_symbol_or_null(loader, json_text_at(spec, "driver")),
        .handle = loader_symbol(loader, json_text_at(status, "handle")),
        .reserved_for = loader_symbol_or_null(loader, row_text(row, "reserved_for")),
        .reserved_uid = loader_symbol_or_null(loader, json_text_at(status, "claim", "uid")),
        .is_available = text_equal(json_text_at(status, "phase"), "Available"),
        .is_deleting = !row_is_null(row, "deleting_unix"),
    };
    volume->zones = volume_zones_from_labels(&loader->cluster->symbols, volume->labels);
    StorageClass *class = find_class(loader, json_text_at(spec, "class"));
    /* A claim that names a volume does not hold it until the volume names the claim too. */
    if (class && (row_integer(row, "is_unbound") || !volume->reserved_for))
        LIST_PUSH(loader->arena, class->unbound_volumes, volume);
    json_decref(metadata);
    json_decref(spec);
    json_decref(status);
}

void load_storage(Loader *loader) {
    for (Query *row = db_query(loader->db, SQL_LOAD_STORAGE_CLASSES); query_next(row);) {
        json_t *spec = row_json(row, "spec");
        StorageClass *class = ARENA_NEW(loader->arena, StorageClass);
        *class = (StorageClass){
            .name = loader_symbol(loader, row_text(row, "name")),
            .driver = loader_symbol_or_null(loader, json_text_at(spec, "driver")),
            .waits_for_pod = json_true_at(spec, "waits_for_pod"),
            .topologies =
                node_terms_from_json(&loader->cluster->symbols, json_at(spec, "topologies")),
            .reports_room = row_integer(row, "reports_room"),
        };
        *loader_memo(loader, "class %s", class->name->text) = class;
        json_decref(spec);
    }
    for (Query *row = db_query(loader->db, SQL_LOAD_STORAGE_ROOMS); query_next(row);) {
        json_t *nodes = row_json(row, "nodes");
        StorageClass *class = find_class(loader, row_text(row, "class"));
        if (class)
            LIST_PUSH(loader->arena, class->rooms,
                      (StorageRoom){selector_from_json(&loader->cluster->symbols, nodes),
                                    row_integer(row, "bytes")});
        json_decref(nodes);
    }
    for (Query *row = db_query(loader->db, SQL_LOAD_VOLUMES); query_next(row);)
        add_volume(loader, row);
}

static FactCode find_problem(const Claim *claim, Query *row, bool is_foreign) {
    if (!row_is_null(row, "deleting_unix"))
        return FACT_CLAIM_DELETING;
    if (is_foreign)
        return FACT_CLAIM_FOREIGN;
    if (row_integer(row, "is_lost") || (row_integer(row, "is_bound") && !claim->volume))
        return FACT_CLAIM_LOST;
    bool waits_for_pod = row_is_null(row, "volume") && claim->class && claim->class->waits_for_pod;
    return row_integer(row, "is_bound") || waits_for_pod ? FACT_NONE : FACT_CLAIM_UNBOUND;
}

/* By UID, since a claim may outlive its pod and be found by the next pod of that name. */
static bool belongs_to(Query *row, const json_t *spec, const char *pod_uid) {
    return !row_is_null(row, "owner_pod") &&
           text_equal(text_or(json_text_at(spec, "owner_uid"), ""), pod_uid);
}

static const Volume *without_zones(Loader *loader, const Volume *volume) {
    Volume *copy = ARENA_NEW(loader->arena, Volume);
    *copy = *volume;
    copy->zones = (Requirements){0};
    return copy;
}

/* A claim that is used as an ephemeral volume is loaded apart from the same claim used by name,
 * because the scheduler applies neither zone labels nor ReadWriteOncePod to an ephemeral volume. */
const Claim *load_claim(Loader *loader, const Symbol *namespace, const char *name,
                        const char *owner) {
    const char *full_name = arena_format(&loader->scratch, "%s/%s", namespace->text, name);
    void **known = loader_memo(loader, "claim %s %s", full_name, text_or(owner, "named"));
    if (*known)
        return *known;
    Claim *claim = *known = ARENA_NEW(loader->arena, Claim);
    *claim = (Claim){loader->cluster->claim_count++, loader_symbol(loader, full_name),
                     .problem = FACT_CLAIM_MISSING};
    Query *row = db_query(loader->db, SQL_LOAD_CLAIM, BIND_TEXT(":namespace", namespace->text),
                          BIND_TEXT(":name", name));
    while (query_next(row)) {
        json_t *spec = row_json(row, "spec");
        claim->uid = loader_symbol(loader, row_text(row, "uid"));
        claim->volume = *loader_memo(loader, "volume %s", text_or(row_text(row, "volume"), ""));
        claim->class = find_class(loader, json_text_at(spec, "class"));
        claim->terms = read_terms(loader, spec);
        claim->selector = selector_from_json(&loader->cluster->symbols, json_at(spec, "selector"));
        claim->selected_node = loader_symbol_or_null(loader, row_text(row, "selected_node"));
        claim->problem = find_problem(claim, row, owner && !belongs_to(row, spec, owner));
        if (owner && claim->volume)
            claim->volume = without_zones(loader, claim->volume);
        json_decref(spec);
    }
    return claim;
}
