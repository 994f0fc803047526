/* Labels, and requirements on them. */
#pragma once

#include "base/json.h"
#include "model/cause.h"
#include "model/symbol.h"

typedef struct {
    const Symbol *key, *value;
    bool is_all_or_none; /* if its key has several values, a requirement must accept each */
} Label;

/* Sorted by key. A key may appear more than once if its value is not known yet, such as
 * the zone or the instance type of a new node in a group that has several. */
typedef LIST(Label) Labels;

/* In this order, "and" is MIN and "or" is MAX. */
typedef enum {
    MATCH_NO,
    MATCH_MAYBE,
    MATCH_YES
} Match;

typedef enum {
    OPERATOR_IN,
    OPERATOR_NOT_IN,
    OPERATOR_EXISTS,
    OPERATOR_DOES_NOT_EXIST,
    OPERATOR_GREATER,
    OPERATOR_LESS,
    OPERATOR_UNKNOWN, /* matches nothing */
} Operator;

typedef struct {
    const Symbol *key;
    Operator comparison;
    LIST(const Symbol *) values;
} Requirement;

/* All must hold. */
typedef LIST(Requirement) Requirements;

/* A label selector. One that is not set selects nothing, and an empty one everything. */
typedef struct {
    bool is_set;
    Requirements requirements;
} Selector;

Selector selector_from_json(Symbols *symbols, json_t *json);
bool selector_selects(Selector selector, Labels labels);

/* Up to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end. */
bool label_value_is_valid(const char *text);

/* The labels with this key; none if `key` is NULL. */
Labels labels_with_key(Labels labels, const Symbol *key);

/* The first value of a key, or NULL. */
const Symbol *labels_find(Labels labels, const Symbol *key);

/* Keeps the order that look-ups rely on. */
void labels_add(Arena *arena, Labels *labels, Label label);

/* A copy in which the key of `choice` has that value alone. */
Labels labels_narrow(Arena *arena, Labels labels, const Label *choice);

Labels labels_from_json(Symbols *symbols, json_t *map);

/* Each pair of a map such as nodeSelector or matchLabels. */
void requirements_add_labels(Requirements *requirements, Symbols *symbols, json_t *map);

/* Each item of a list such as matchExpressions. */
void requirements_add_expressions(Requirements *requirements, Symbols *symbols, json_t *list);

/* Unless `unmet` is NULL, it is set to the first requirement that fails. */
Match requirements_match(Requirements requirements, Labels labels, const Requirement **unmet);

/* What the requirement needs, and what the labels have instead. */
Cause requirement_explain(Arena *arena, const char *reason, const Requirement *unmet,
                          Labels labels);
