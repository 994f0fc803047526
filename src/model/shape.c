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

Taints taints_from_json(Symbols *symbols, json_t *list) {
    Taints taints = {0};
    size_t i;
    json_t *taint;
    json_array_foreach (list, i, taint)
        LIST_PUSH(symbols->arena, taints,
                  (Taint){symbols_intern(symbols, json_text_at(taint, "key")),
                          symbols_intern(symbols, json_text_at(taint, "value")),
                          effect_from_text(json_text_at(taint, "effect"))});
    return taints;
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

static void read_tolerations(Needs *needs, Symbols *symbols, json_t *list) {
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

const Needs *needs_from_json(Symbols *symbols, Symbols *resources, json_t *spec) {
    Needs *needs = ARENA_NEW(symbols->arena, Needs);
    needs->priority = json_integer_at(spec, "priority");
    needs->cpu_millicores = json_integer_at(spec, "requests", "cpu");
    needs->memory_bytes = json_integer_at(spec, "requests", "memory");
    const char *name;
    json_t *amount;
    json_object_foreach (json_at(spec, "requests"), name, amount)
        LIST_PUSH(symbols->arena, needs->requests,
                  (Request){symbols_intern(resources, name), json_integer_value(amount)});
    LIST_PUSH(symbols->arena, needs->requests, (Request){symbols_intern(resources, "pods"), 1});

    requirements_add_labels(&needs->node_selector, symbols, json_at(spec, "nodeSelector"));
    needs->node_affinity = node_terms_from_json(symbols, json_at(spec, "nodeAffinity"));
    read_tolerations(needs, symbols, json_at(spec, "tolerations"));
    return needs;
}

Shape *shape_from_json(Symbols *symbols, const char *namespace, json_t *metadata,
                       const Needs *needs) {
    Shape *shape = ARENA_NEW(symbols->arena, Shape);
    *shape = (Shape){
        .namespace = symbols_intern(symbols, namespace),
        .labels = labels_from_json(symbols, json_at(metadata, "labels")),
        .owner_kind = symbols_intern(symbols, json_text_at(metadata, "owner", "kind")),
        .owner_name = symbols_intern(symbols, json_text_at(metadata, "owner", "name")),
        .is_daemon = json_true_at(metadata, "daemon"),
        .is_mirror = json_true_at(metadata, "mirror"),
        .needs = needs,
    };
    return shape;
}
