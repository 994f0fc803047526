#include "rightsize/restraints.h"

#include "base/text.h"
#include "sql.h"

static NamespaceRules *rules_for(Restraints *restraints, Query *row) {
    void **place = table_place(&restraints->namespaces, row_text(row, "namespace"));
    if (!*place)
        *place = ARENA_NEW(&restraints->arena, NamespaceRules);
    return *place;
}

static int64_t lesser_bound(int64_t a, int64_t b) {
    return a && b ? MIN(a, b) : a + b;
}

static void load_namespaces(Restraints *restraints, Db *db) {
    for (Query *row = db_query(db, SQL_LOAD_LIMIT_RANGES); query_next(row);) {
        NamespaceRules *rules = rules_for(restraints, row);
        Bounds *bounds = row_integer(row, "is_for_pod") ? rules->pod : rules->container;
        bounds += resource_named(row_text(row, "resource"));
        bounds->min = MAX(bounds->min, MIN(row_integer(row, "min"), LARGEST_AMOUNT));
        bounds->max = lesser_bound(bounds->max, row_integer(row, "max"));
        bounds->ratio_thousandths =
            lesser_bound(bounds->ratio_thousandths, row_integer(row, "ratio"));
        bounds->has_default_limit |= !row_is_null(row, "default_limit");
    }
    for (Query *row = db_query(db, SQL_LOAD_QUOTAS); query_next(row);) {
        NamespaceRules *rules = rules_for(restraints, row);
        rules->has_cpu_limit_quota |= row_integer(row, "counts_cpu_limits") != 0;
        rules->quota_spares_best_effort |= row_integer(row, "spares_best_effort") != 0;
    }
}

static void load_scalers(Restraints *restraints, Db *db) {
    for (Query *row = db_query(db, SQL_LOAD_SCALERS); query_next(row);)
        *table_place(&restraints->scalers, row_text(row, "namespace"), row_text(row, "kind"),
                     row_text(row, "target"), row_text(row, "resource"),
                     row_text(row, "container")) = row_copy(row, "name", &restraints->arena);
}

static void add_field(Arena *arena, NodeSize *node, Query *row) {
    TextPair field = text_cut(arena, row_text(row, "field"), ':');
    if (text_equal(field.before, "label")) {
        LIST_PUSH(arena, node->marks, (NodeMark){field.after, row_copy(row, "value", arena)});
    } else if (text_equal(field.before, "taint")) {
        TextPair value = text_cut(arena, row_text(row, "value"), ':');
        LIST_PUSH(arena, node->marks,
                  (NodeMark){field.after, value.before, text_or(value.after, "")});
    } else {
        node->room[resource_named(text_or(field.after, field.before))] = row_integer(row, "value");
    }
}

static void load_nodes(Restraints *restraints, Db *db) {
    Arena *arena = &restraints->arena;
    NodeSize *node = NULL;
    for (Query *row = db_query(db, SQL_LOAD_NODE_SIZES); query_next(row);) {
        if (!node || !text_equal(node->group, row_text(row, "node_group"))) {
            LIST_PUSH(arena, restraints->nodes, (NodeSize){row_copy(row, "node_group", arena)});
            node = &restraints->nodes.items[restraints->nodes.count - 1];
        }
        add_field(arena, node, row);
    }
    for (Query *row = db_query(db, SQL_LOAD_DAEMON_ROOM); query_next(row);)
        FOR_EACH (NodeSize, each, restraints->nodes)
            if (text_equal(each->group, row_text(row, "node_group")))
                FOR_EACH_RESOURCE (resource)
                    each->room[resource] -= row_integer(row, resource_name(resource));
}

Restraints *restraints_load(Db *db) {
    Restraints *restraints = memory_zeroed(sizeof *restraints);
    restraints->owners.table.arena = restraints->namespaces.arena = restraints->scalers.arena =
        &restraints->arena;
    owners_load(&restraints->owners, db);
    load_namespaces(restraints, db);
    load_scalers(restraints, db);
    load_nodes(restraints, db);
    return restraints;
}

void restraints_free(Restraints *restraints) {
    if (!restraints)
        return;
    table_free(&restraints->owners.table);
    table_free(&restraints->namespaces);
    table_free(&restraints->scalers);
    arena_free(&restraints->arena);
    free(restraints);
}

const NamespaceRules *restraints_of_namespace(const Restraints *restraints, const char *namespace) {
    static const NamespaceRules NONE;
    const NamespaceRules *rules = table_find(&restraints->namespaces, namespace);
    return rules ? rules : &NONE;
}

const char *restraints_find_scaler(const Restraints *restraints, const char *namespace,
                                   Lineage lineage, const char *container, Resource resource) {
    const char *const scopes[] = {"" /* every container */, container};
    FOR_EACH (const Owner, owner, lineage) {
        for (size_t i = 0; i < COUNT_OF(scopes); i++) {
            const char *scaler = table_find(&restraints->scalers, namespace, owner->kind,
                                            owner->name, resource_name(resource), scopes[i]);
            if (scaler)
                return scaler;
        }
    }
    return NULL;
}

static bool is_tolerated(const NodeMark *taint, const json_t *tolerations) {
    size_t i;
    const json_t *item;
    json_array_foreach (tolerations, i, item)
        if (text_equal(text_or(json_text_at(item, "key"), taint->key), taint->key) &&
            text_equal(text_or(json_text_at(item, "effect"), taint->effect), taint->effect) &&
            (text_equal(json_text_at(item, "operator"), "Exists") ||
             text_equal(text_or(json_text_at(item, "value"), ""), taint->value)))
            return true;
    return text_equal(taint->effect, "PreferNoSchedule");
}

static bool has_label(const NodeSize *node, const char *key, const char *value) {
    FOR_EACH (const NodeMark, mark, node->marks)
        if (!mark->effect && text_equal(mark->key, key) && text_equal(mark->value, value))
            return true;
    return false;
}

bool node_size_suits(const NodeSize *node, const SizedPod *pod) {
    FOR_EACH (const NodeMark, mark, node->marks)
        if (mark->effect && !is_tolerated(mark, json_at(pod->spec, "tolerations")))
            return false;
    const char *key;
    const json_t *value;
    json_object_foreach (json_at(pod->spec, "nodeSelector"), key, value)
        if (!has_label(node, key, json_string_value(value)))
            return false;
    return true;
}
