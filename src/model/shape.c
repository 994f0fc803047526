#include "model/shape.h"

#include "base/text.h"

NodeTerms node_terms_from_json(Symbols *symbols, json_t *list) {
    NodeTerms terms = {0};
    size_t i;
    json_t *item;
    json_array_foreach (list, i, item) {
        NodeTerm term = {0};
        requirements_add_expressions(&term.labels, symbols, json_at(item, "matchExpressions"));
        requirements_add_expressions(&term.fields, symbols, json_at(item, "matchFields"));
        LIST_PUSH(symbols->arena, terms, term);
    }
    return terms;
}

void needs_read_node_constraints(Needs *needs, Symbols *symbols, const json_t *spec) {
    requirements_add_labels(&needs->node_selector, symbols, json_at(spec, "nodeSelector"));
    needs->node_affinity = node_terms_from_json(symbols, json_at(spec, "nodeAffinity"));
    needs->tolerations = tolerations_from_json(symbols, json_at(spec, "tolerations"));
}

bool shape_is_owned_by(const Shape *shape, const char *kind) {
    return !shape->owner_api_group && text_equal(shape->owner_kind->text, kind);
}

static bool passes(const PodFilter *filter, const Shape *shape) {
    bool is_listed = false;
    FOR_EACH (const Symbol *, namespace, filter->namespaces)
        is_listed |= *namespace == shape->namespace;
    return (is_listed || selector_selects(filter->more_namespaces, shape->namespace_labels)) &&
           selector_selects(filter->pods, shape->labels);
}

bool term_counts(const TopologyTerm *term, const Shape *shape) {
    FOR_EACH (const PodFilter, filter, term->filters)
        if (!passes(filter, shape))
            return false;
    return true;
}

bool kind_keeps_replicas(const char *kind) {
    return text_equal(kind, "ReplicaSet") || text_equal(kind, "StatefulSet") ||
           text_equal(kind, "ReplicationController");
}

bool shape_is_replica(const Shape *shape) {
    return !shape->owner_api_group && kind_keeps_replicas(shape->owner_kind->text);
}
