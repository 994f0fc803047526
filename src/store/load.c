#include "store/load.h"

#include <string.h>

#include "base/text.h"
#include "sql.h"
#include "store/documents.h"

/* What has been built from documents, so that each is parsed once. */
typedef struct {
    struct BuiltKey {
        const Symbol *namespace; /* NULL, like `metadata_id`, for Needs */
        int64_t metadata_id, spec_id;
    } key;
    const void *value;
    UT_hash_handle hh;
} Built;

typedef struct {
    Db *db;
    Arena *arena, scratch;
    Cluster *cluster;
    Built *built;
} Loader;

static Built *find_built(Loader *loader, struct BuiltKey key) {
    Built *built;
    HASH_FIND(hh, loader->built, &key, sizeof key, built);
    if (!built) {
        built = ARENA_NEW(&loader->scratch, Built);
        built->key = key;
        HASH_ADD(hh, loader->built, key, sizeof key, built);
    }
    return built;
}

static const Needs *load_needs(Loader *loader, int64_t spec_id) {
    Built *built = find_built(loader, (struct BuiltKey){.spec_id = spec_id});
    if (!built->value) {
        json_t *spec = documents_read(loader->db, spec_id);
        built->value =
            needs_from_json(&loader->cluster->symbols, &loader->cluster->resources, spec);
        json_decref(spec);
    }
    return built->value;
}

static const Shape *row_shape(Loader *loader, Query *row) {
    Cluster *cluster = loader->cluster;
    const struct BuiltKey key = {symbols_intern(&cluster->symbols, row_text(row, "namespace")),
                                 row_integer(row, "metadata_id"), row_integer(row, "spec_id")};
    Built *built = find_built(loader, key);
    if (!built->value) {
        json_t *metadata = documents_read(loader->db, key.metadata_id);
        Shape *shape = shape_from_json(&cluster->symbols, key.namespace->text, metadata,
                                       load_needs(loader, key.spec_id));
        json_decref(metadata);
        shape->index = cluster->shapes.count;
        LIST_PUSH(loader->arena, cluster->shapes, shape);
        built->value = shape;
    }
    return built->value;
}

static int compare_group_id(const void *id, const void *group) {
    return strcmp(id, ((const Group *)group)->id);
}

static Group *find_group(const Cluster *cluster, const char *id) {
    return id && cluster->groups.count ? bsearch(id, cluster->groups.items, cluster->groups.count,
                                                 sizeof(Group), compare_group_id)
                                       : NULL;
}

static int compare_node_name(const void *name, const void *node) {
    return strcmp(name, ((const Node *)node)->name->text);
}

static Node *find_node(const Cluster *cluster, const char *name) {
    return name && cluster->nodes.count ? bsearch(name, cluster->nodes.items, cluster->nodes.count,
                                                  sizeof(Node), compare_node_name)
                                        : NULL;
}

/* Every resource that some pod asks for gets its index before any node is sized by them. */
static void load_resources(Loader *loader) {
    Symbols *resources = &loader->cluster->resources;
    symbols_intern(resources, "cpu");
    symbols_intern(resources, "memory");
    symbols_intern(resources, "pods");
    for (Query *row = db_query(loader->db, SQL_LOAD_POD_SPECS); query_next(row);)
        load_needs(loader, row_integer(row, "spec_id"));
}

static Node empty_node(Loader *loader, const char *name) {
    size_t resources = symbols_count(&loader->cluster->resources);
    return (Node){.name = symbols_intern(&loader->cluster->symbols, name),
                  .capacity = ARENA_ARRAY(loader->arena, int64_t, resources),
                  .allocatable = ARENA_ARRAY(loader->arena, int64_t, resources)};
}

static void load_groups(Loader *loader) {
    Cluster *cluster = loader->cluster;
    for (Query *row = db_query(loader->db, SQL_LOAD_GROUPS); query_next(row);) {
        const Group group = {
            .index = cluster->groups.count,
            .object_id = row_integer(row, "object_id"),
            .id = row_copy(row, "node_group", loader->arena),
            .min_size = row_integer(row, "min_size"),
            .max_size = row_integer(row, "max_size"),
            .target_size = row_integer(row, "target_size"),
            .upcoming = row_integer(row, "upcoming"),
            .last_increase = row_integer(row, "last_increase"),
            .fault_reason = row_copy(row, "reason", loader->arena),
            .fault_detail = row_copy(row, "detail", loader->arena),
            .template = empty_node(loader, "(a new node)"),
        };
        LIST_PUSH(loader->arena, cluster->groups, group);
    }
    const Symbol *hostname = symbols_intern(&cluster->symbols, "kubernetes.io/hostname");
    FOR_EACH (Group, group, cluster->groups) {
        group->template.group = group;
        LIST_PUSH(loader->arena, group->template.labels, (Label){hostname, group->template.name});
    }
}

static void load_nodes(Loader *loader) {
    Cluster *cluster = loader->cluster;
    for (Query *row = db_query(loader->db, SQL_LOAD_NODES); query_next(row);) {
        json_t *metadata = row_json(row, "metadata"), *spec = row_json(row, "spec"),
               *status = row_json(row, "status");
        Node node = empty_node(loader, row_text(row, "node"));
        node.object_id = row_integer(row, "object_id");
        node.group = find_group(cluster, row_text(row, "node_group"));
        node.takes_pods = row_integer(row, "takes_pods");
        node.labels = labels_from_json(&cluster->symbols, json_at(metadata, "labels"));
        node.taints = taints_from_json(&cluster->symbols, json_at(spec, "taints"));
        for (const Symbol *resource = cluster->resources.table; resource;
             resource = resource->hh.next) {
            node.capacity[resource->index] =
                json_integer_value(json_array_get(json_at(status, "capacity", resource->text), 0));
            node.allocatable[resource->index] = json_integer_value(
                json_array_get(json_at(status, "allocatable", resource->text), 0));
        }
        LIST_PUSH(loader->arena, cluster->nodes, node);
        json_decref(metadata);
        json_decref(spec);
        json_decref(status);
    }
}

/* Capacity comes first, and stands for allocatable until a row says otherwise. */
static void apply_template_field(Loader *loader, Node *template, Query *row) {
    Symbols *symbols = &loader->cluster->symbols;
    TextPair field = text_cut(&loader->scratch, row_text(row, "field"), ':');
    if (text_equal(field.before, "label")) {
        LIST_PUSH(loader->arena, template->labels,
                  (Label){symbols_intern(symbols, field.after),
                          symbols_intern(symbols, row_text(row, "value"))});
    } else if (text_equal(field.before, "taint")) {
        TextPair value = text_cut(&loader->scratch, row_text(row, "value"), ':');
        LIST_PUSH(loader->arena, template->taints,
                  (Taint){symbols_intern(symbols, field.after),
                          symbols_intern(symbols, value.before), effect_from_text(value.after)});
    } else {
        const Symbol *resource =
            symbols_find(&loader->cluster->resources, field.after ? field.after : field.before);
        if (resource && !field.after)
            template->capacity[resource->index] = row_integer(row, "value");
        if (resource)
            template->allocatable[resource->index] = row_integer(row, "value");
    }
}

static void load_templates(Loader *loader) {
    for (Query *row = db_query(loader->db, SQL_LOAD_TEMPLATES); query_next(row);) {
        Group *group = find_group(loader->cluster, row_text(row, "node_group"));
        if (!group)
            continue;
        apply_template_field(loader, &group->template, row);
        if (!row_is_null(row, "model_node"))
            group->model_node = find_node(loader->cluster, row_text(row, "model_node"));
    }
}

static void load_bound_pods(Loader *loader) {
    for (Query *row = db_query(loader->db, SQL_LOAD_BOUND_PODS); query_next(row);) {
        Node *node = find_node(loader->cluster, row_text(row, "node"));
        if (node)
            LIST_PUSH(loader->arena, node->pods,
                      (Pod){row_integer(row, "object_id"), row_copy(row, "name", loader->arena),
                            row_shape(loader, row), row_integer(row, "expendable")});
    }
}

static void load_pending_pods(Loader *loader) {
    for (Query *row = db_query(loader->db, SQL_LOAD_PENDING_CLASSES); query_next(row);) {
        PodClass pods = {row_shape(loader, row), row_copy(row, "first_pod", loader->arena),
                         .ignore_reason = row_copy(row, "ignored", loader->arena)};
        json_t *ids = row_json(row, "object_ids"), *id;
        size_t i;
        json_array_foreach (ids, i, id)
            LIST_PUSH(loader->arena, pods.object_ids, json_integer_value(id));
        json_decref(ids);
        LIST_PUSH(loader->arena, loader->cluster->pending, pods);
    }
}

static void load_daemonsets(Loader *loader) {
    for (Query *row = db_query(loader->db, SQL_LOAD_DAEMONSETS); query_next(row);)
        LIST_PUSH(loader->arena, loader->cluster->daemonsets,
                  (Daemon){row_copy(row, "daemonset", loader->arena), row_shape(loader, row)});
}

static void load_pass(Loader *loader) {
    Cluster *cluster = loader->cluster;
    for (Query *row = db_query(loader->db, SQL_LOAD_PASS); query_next(row);) {
        cluster->now = row_integer(row, "now_unix");
        cluster->seed = row_integer(row, "seed");
        cluster->priority_problem = row_copy(row, "priority_problem", loader->arena);
        json_t *rules = row_json(row, "priority_rules"), *rule;
        size_t i;
        json_array_foreach (rules, i, rule)
            LIST_PUSH(loader->arena, cluster->priority_rules,
                      (PriorityRule){json_integer_at(rule, "priority"),
                                     arena_copy(loader->arena, json_text_at(rule, "pattern"))});
        json_decref(rules);
    }
}

Cluster *load_cluster(Db *db, Arena *arena) {
    Cluster *cluster = ARENA_NEW(arena, Cluster);
    cluster->symbols.arena = cluster->resources.arena = arena;
    Loader loader = {db, arena, .cluster = cluster};
    load_pass(&loader);
    load_resources(&loader);
    load_groups(&loader);
    load_nodes(&loader);
    load_templates(&loader);
    load_bound_pods(&loader);
    load_pending_pods(&loader);
    load_daemonsets(&loader);
    HASH_CLEAR(hh, loader.built);
    arena_free(&loader.scratch);
    return cluster;
}

void load_release(Cluster *cluster) {
    symbols_free(&cluster->symbols);
    symbols_free(&cluster->resources);
}
