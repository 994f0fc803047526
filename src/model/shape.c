#include "model/shape.h"

#include "base/text.h"

static const char *const EFFECT_NAMES[] = {"", "PreferNoSchedule", "NoSchedule", "NoExecute"};

Effect effect_from_text(const char *text) {
    Effect effect = EFFECT_NO_EXECUTE;
    while (effect != EFFECT_ANY && !text_equal(EFFECT_NAMES[effect], text))
        effect--;
    return effect;
}

const char *effect_text(Effect effect) {
    return EFFECT_NAMES[effect];
}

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

void needs_add_tolerations(Needs *needs, Symbols *symbols, json_t *list) {
    size_t i;
    json_t *item;
    json_array_foreach (list, i, item) {
        const char *key = json_text_at(item, "key");
        const char *comparison = text_or(json_text_at(item, "operator"), "Equal");
        Toleration toleration = {key ? symbols_intern(symbols, key) : NULL,
                                 .effect = effect_from_text(json_text_at(item, "effect"))};
        if (text_equal(comparison, "Equal"))
            toleration.value = symbols_intern(symbols, json_text_at(item, "value"));
        else if (!text_equal(comparison, "Exists"))
            continue;
        LIST_PUSH(symbols->arena, needs->tolerations, toleration);
    }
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
