#include "model/tolerations.h"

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
    json_t *item;
    json_array_foreach (list, i, item)
        LIST_PUSH(symbols->arena, taints,
                  (Taint){symbols_intern(symbols, json_text_at(item, "key")),
                          symbols_intern(symbols, json_text_at(item, "value")),
                          effect_from_text(json_text_at(item, "effect"))});
    return taints;
}

Tolerations tolerations_from_json(Symbols *symbols, json_t *list) {
    Tolerations tolerations = {0};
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
        LIST_PUSH(symbols->arena, tolerations, toleration);
    }
    return tolerations;
}

Taint taint_from_template(Symbols *symbols, const char *key, const char *value_and_effect) {
    const TextPair parts = text_cut(symbols->arena, value_and_effect, ':');
    return (Taint){symbols_intern(symbols, key), symbols_intern(symbols, parts.before),
                   effect_from_text(parts.after)};
}

Taint taint_no_schedule(Symbols *symbols, const char *key) {
    return (Taint){symbols_intern(symbols, key), symbols_intern(symbols, ""), EFFECT_NO_SCHEDULE};
}
