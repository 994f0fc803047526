#include "store/load/loader.h"

struct ModelReader {
    Arena arena;
    Cluster cluster;
    Loader loader;
    int64_t nodes;
    bool has_read; /* a shape or a node */
};

ModelReader *model_reader_open(Db *db) {
    ModelReader *reader = memory_zeroed(sizeof *reader);
    reader->cluster.symbols.arena = reader->cluster.resources.arena = &reader->arena;
    reader->loader =
        (Loader){db, &reader->arena, .cluster = &reader->cluster, .is_for_scheduler = true};
    load_constants(&reader->loader);
    load_storage(&reader->loader);
    return reader;
}

void model_reader_close(ModelReader *reader) {
    if (!reader)
        return;
    loader_free(&reader->loader);
    load_release(&reader->cluster);
    arena_free(&reader->arena);
    free(reader);
}

Cluster *model_reader_cluster(ModelReader *reader) {
    return &reader->cluster;
}

void model_reader_add_budget(ModelReader *reader, const char *namespace, json_t *selector) {
    LIST_PUSH(&reader->arena, reader->cluster.budgets,
              (Budget){.namespace = loader_symbol(&reader->loader, namespace),
                       .selector = selector_from_json(&reader->cluster.symbols, selector)});
}

bool model_reader_add_spec(ModelReader *reader, const char *namespace, int64_t spec_id) {
    const Cluster *cluster = &reader->cluster;
    const size_t terms = cluster->terms.count, resources = symbols_count(&cluster->resources);
    load_needs(&reader->loader, loader_symbol(&reader->loader, namespace), spec_id);
    return !reader->has_read ||
           (terms == cluster->terms.count && resources == symbols_count(&cluster->resources));
}

const Shape *model_reader_shape(ModelReader *reader, const char *namespace, int64_t metadata_id,
                                int64_t spec_id, bool is_terminating) {
    reader->has_read = true;
    return load_shape_of(&reader->loader, loader_symbol(&reader->loader, namespace), metadata_id,
                         spec_id, is_terminating ? SHAPE_TERMINATING : SHAPE_ORDINARY);
}

const Node *model_reader_node(ModelReader *reader, const char *name, NodeDocuments documents) {
    reader->has_read = true;
    Node *node = ARENA_NEW(&reader->arena, Node);
    *node = load_node(&reader->loader, name, documents);
    node->object_id = ++reader->nodes; /* so that no rule takes it for a template */
    node->is_ready = json_true_at(documents.status, "ready");
    return node;
}
