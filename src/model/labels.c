#include "model/labels.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

static const char *const OPERATOR_NAMES[] = {
    "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "(unknown operator)"};

bool label_value_is_valid(const char *text) {
    enum {
        LONGEST_VALUE = 63
    };
    size_t length = strlen(text);
    for (size_t i = 0; i < length; i++)
        if (!isalnum((unsigned char)text[i]) &&
            (i == 0 || i == length - 1 || !strchr("-_.", text[i])))
            return false;
    return length <= LONGEST_VALUE;
}

/* Stored labels come in order, so this seldom moves any. */
void labels_add(Arena *arena, Labels *labels, Label label) {
    LIST_PUSH(arena, *labels, label);
    size_t place = labels->count - 1;
    for (; place && strcmp(labels->items[place - 1].key->text, label.key->text) > 0; place--)
        labels->items[place] = labels->items[place - 1];
    labels->items[place] = label;
}

/* Among the few labels that most objects have, comparing addresses beats comparing texts. */
Labels labels_with_key(Labels labels, const Symbol *key) {
    enum {
        FEW_LABELS = 32
    };
    size_t first = 0, latest = labels.count;
    while (key && latest - first > FEW_LABELS) {
        const size_t middle = first + (latest - first) / 2;
        if (strcmp(labels.items[middle].key->text, key->text) < 0)
            first = middle;
        else
            latest = middle;
    }
    while (first < latest && labels.items[first].key != key)
        first++;
    size_t end = first;
    while (end < labels.count && labels.items[end].key == key)
        end++;
    return end > first ? (Labels){&labels.items[first], end - first} : (Labels){0};
}

const Symbol *labels_find(Labels labels, const Symbol *key) {
    const Labels found = labels_with_key(labels, key);
    return found.count ? found.items[0].value : NULL;
}

Labels labels_narrow(Arena *arena, Labels labels, const Label *choice) {
    Labels narrowed = {0};
    FOR_EACH (const Label, label, labels)
        if (label->key != choice->key || label->value == choice->value)
            LIST_PUSH(arena, narrowed, *label);
    return narrowed;
}

Labels labels_from_json(Symbols *symbols, json_t *map) {
    Labels labels = {ARENA_ARRAY(symbols->arena, Label, json_object_size(map)),
                     .capacity = json_object_size(map)};
    const char *key;
    json_t *value;
    json_object_foreach (map, key, value)
        labels_add(symbols->arena, &labels,
                   (Label){symbols_intern(symbols, key),
                           symbols_intern(symbols, json_string_value(value))});
    return labels;
}

void requirements_add_labels(Requirements *requirements, Symbols *symbols, json_t *map) {
    Labels labels = labels_from_json(symbols, map);
    FOR_EACH (const Label, label, labels) {
        Requirement requirement = {label->key, OPERATOR_IN};
        LIST_PUSH(symbols->arena, requirement.values, label->value);
        LIST_PUSH(symbols->arena, *requirements, requirement);
    }
}

void requirements_add_expressions(Requirements *requirements, Symbols *symbols, json_t *list) {
    size_t i, j;
    json_t *expression, *value;
    json_array_foreach (list, i, expression) {
        Requirement requirement = {symbols_intern(symbols, json_text_at(expression, "key"))};
        while (requirement.comparison < OPERATOR_UNKNOWN &&
               !text_equal(OPERATOR_NAMES[requirement.comparison],
                           json_text_at(expression, "operator")))
            requirement.comparison++;
        json_array_foreach (json_at(expression, "values"), j, value)
            LIST_PUSH(symbols->arena, requirement.values,
                      symbols_intern(symbols, json_string_value(value)));
        LIST_PUSH(symbols->arena, *requirements, requirement);
    }
}

static bool is_listed(const Requirement *requirement, const Symbol *value) {
    FOR_EACH (const Symbol *, listed, requirement->values)
        if (*listed == value)
            return true;
    return false;
}

static bool is_ordered(const Requirement *requirement, const Symbol *value) {
    int64_t actual, bound;
    return value && requirement->values.count == 1 && text_to_integer(value->text, &actual) &&
           text_to_integer(requirement->values.items[0]->text, &bound) &&
           (requirement->comparison == OPERATOR_GREATER ? actual > bound : actual < bound);
}

/* `value` is NULL if the label is absent. */
static bool accepts(const Requirement *requirement, const Symbol *value) {
    switch (requirement->comparison) {
    case OPERATOR_IN:
        return is_listed(requirement, value);
    case OPERATOR_NOT_IN:
        return !is_listed(requirement, value);
    case OPERATOR_EXISTS:
        return value != NULL;
    case OPERATOR_DOES_NOT_EXIST:
        return value == NULL;
    case OPERATOR_GREATER:
    case OPERATOR_LESS:
        return is_ordered(requirement, value);
    case OPERATOR_UNKNOWN:
        break;
    }
    return false;
}

static Match requirement_match(const Requirement *requirement, Labels labels) {
    const Labels values = labels_with_key(labels, requirement->key);
    if (!values.count)
        return accepts(requirement, NULL) ? MATCH_YES : MATCH_NO;
    size_t accepted = 0;
    FOR_EACH (const Label, label, values)
        accepted += accepts(requirement, label->value);
    if (accepted == values.count)
        return MATCH_YES;
    return accepted && !values.items[0].is_all_or_none ? MATCH_MAYBE : MATCH_NO;
}

Match requirements_match(Requirements requirements, Labels labels, const Requirement **unmet) {
    Match all = MATCH_YES;
    FOR_EACH (const Requirement, requirement, requirements) {
        Match match = requirement_match(requirement, labels);
        if (match == MATCH_NO) {
            if (unmet)
                *unmet = requirement;
            return MATCH_NO;
        }
        all = MIN(all, match);
    }
    return all;
}

Selector selector_from_json(Symbols *symbols, json_t *json) {
    Selector selector = {.is_set = json != NULL};
    requirements_add_labels(&selector.requirements, symbols, json_at(json, "matchLabels"));
    requirements_add_expressions(&selector.requirements, symbols,
                                 json_at(json, "matchExpressions"));
    return selector;
}

bool selector_selects(Selector selector, Labels labels) {
    return selector.is_set && requirements_match(selector.requirements, labels, NULL) != MATCH_NO;
}

Cause requirement_explain(Arena *arena, const char *reason, const Requirement *unmet,
                          Labels labels) {
    enum {
        MOST_VALUES_SHOWN = 5
    };
    const Labels present = labels_with_key(labels, unmet->key);
    Texts wanted = {0}, actual = {0};
    for (size_t i = 0; i < MIN(unmet->values.count, MOST_VALUES_SHOWN + 1); i++)
        LIST_PUSH(arena, wanted, i < MOST_VALUES_SHOWN ? unmet->values.items[i]->text : "...");
    FOR_EACH (const Label, label, present)
        LIST_PUSH(arena, actual, label->value->text);

    const char *key = unmet->key->text, *values = texts_join(arena, wanted, ", ");
    const Cause need =
        unmet->comparison == OPERATOR_IN && unmet->values.count == 1
            ? CAUSE_AND(arena, (Cause){reason}, FACT_NEEDS_LABEL, .key = key, .value = values)
            : CAUSE_AND(arena, (Cause){reason}, FACT_NEEDS_LABEL_EXPRESSION, .key = key,
                        .value = values, .operator= OPERATOR_NAMES[unmet->comparison]);
    return CAUSE_AND(arena, need, actual.count ? FACT_NODE_HAS_LABEL : FACT_NODE_LACKS_LABEL,
                     .key = key, .value = texts_join(arena, actual, " or "));
}
