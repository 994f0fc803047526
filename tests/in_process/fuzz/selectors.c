/* The input has `labels`, a `selector`, and `or`: another value that one label may have. Matching
 * agrees with a plain reading of the rules, and is never sure of what depends on that value.
 * The same text is also tried as each flag that selects groups. */
#include "fuzz.h"
#include "model/labels.h"
#include "provider/provider.h"

static const Field FIELDS[] = {
    {"labels", FIELD_TEXT_MAP},
    {"selector", FIELD_OBJECT, SELECTOR_FIELDS},
    {"or", FIELD_OBJECT, MEMBERS({"key", FIELD_TEXT}, {"value", FIELD_TEXT})},
    {0},
};

static const char *text_at(const json_t *object, const char *key) {
    return text_or(json_text_at(object, key), "");
}

static bool holds(Arena *arena, const json_t *expression, const json_t *labels) {
    const char *comparison = text_at(expression, "operator");
    const char *value = json_text_at(labels, text_at(expression, "key"));
    const Texts values = json_to_texts(arena, json_at(expression, "values"));
    int64_t actual, bound;
    if (text_equal(comparison, "In") || text_equal(comparison, "NotIn"))
        return texts_contain(values, value) == (*comparison == 'I');
    if (text_equal(comparison, "Exists") || text_equal(comparison, "DoesNotExist"))
        return (value != NULL) == (*comparison == 'E');
    if (!value || values.count != 1 || !text_to_integer(value, &actual) ||
        !text_to_integer(values.items[0], &bound))
        return false;
    return text_equal(comparison, "Gt") ? actual > bound
                                        : text_equal(comparison, "Lt") && actual < bound;
}

static bool selects(Arena *arena, const json_t *selector, const json_t *labels) {
    bool all = selector != NULL;
    const char *key;
    json_t *each;
    size_t i;
    json_object_foreach (json_at(selector, "matchLabels"), key, each)
        all &= text_equal(json_text_at(labels, key), json_string_value(each));
    json_array_foreach (json_at(selector, "matchExpressions"), i, each)
        all &= holds(arena, each, labels);
    return all;
}

static void check_matching(Arena *arena, const json_t *input) {
    json_t *written = json_at(input, "selector"), *map = json_at(input, "labels");
    Symbols symbols = {arena};
    const Selector selector = selector_from_json(&symbols, written);
    Labels labels = labels_from_json(&symbols, map);
    bool first = selects(arena, written, map);
    assert(selector_selects(selector, labels) == first);

    const char *key = text_at(json_at(input, "or"), "key");
    const char *value = text_at(json_at(input, "or"), "value");
    if (written && json_at(map, key)) {
        labels_add(arena, &labels,
                   (Label){symbols_intern(&symbols, key), symbols_intern(&symbols, value)});
        json_object_set_new(map, key, json_string(value));
        bool second = selects(arena, written, map);
        const Requirement *unmet = NULL;
        const Match match = requirements_match(selector.requirements, labels, &unmet);
        assert((match == MATCH_YES) == (first && second));
        if (match == MATCH_NO)
            assert(!first && !second &&
                   *cause_sentence(arena, requirement_explain(arena, NULL, unmet, labels)));
    }
    symbols_free(&symbols);
}

static void check_flags(Sample sample) {
    for (const ProviderType *const *type = PROVIDERS; *type; type++) {
        for (const ProviderFlag *flag = (*type)->flags; flag->name; flag++) {
            if (!flag->selects_groups || flag->type != PROVIDER_TEXTS)
                continue;
            ProviderArgument argument = {flag->name, {.texts = {&sample.text, 1}}};
            Error error;
            Provider *provider =
                provider_open(&(ProviderOptions){(*type)->name, {&argument, 1}}, &error);
            if (!provider) {
                assert(error.kind == ERROR_INPUT);
                continue;
            }
            assert_storable(sample.arena, provider->settings);
            provider->close(provider);
        }
    }
}

void fuzz_selectors(Sample sample) {
    Error error;
    json_t *input = decode_single(sample.bytes.start, sample.bytes.length, &error);
    if (input && fields_check(input, FIELDS, &error))
        check_matching(sample.arena, input);
    json_decref(input);
    check_flags(sample);
}
