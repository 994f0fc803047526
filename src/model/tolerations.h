/* Taints and tolerations: how they are read from the record, and when one tolerates the other. */
#pragma once

#include "base/json.h"
#include "model/symbol.h"

/* The key of the taint that a pod must tolerate to be scheduled on a cordoned node. */
#define CORDON_TAINT "node.kubernetes.io/unschedulable"

typedef enum {
    EFFECT_ANY, /* of a toleration; a taint with no known effect repels nothing */
    EFFECT_PREFER_NO_SCHEDULE,
    EFFECT_NO_SCHEDULE,
    EFFECT_NO_EXECUTE,
} Effect;

typedef struct {
    const Symbol *key, *value;
    Effect effect;
    bool is_doubted; /* a new node may not have it: see the view learned_values */
} Taint;
typedef LIST(Taint) Taints;

typedef struct {
    const Symbol *key;   /* NULL for every key */
    const Symbol *value; /* NULL for every value */
    Effect effect;
} Toleration;
typedef LIST(Toleration) Tolerations;

Effect effect_from_text(const char *text);
const char *effect_text(Effect effect);

/* From the lists in a node's and a pod's stored spec. The results are in the symbols' arena. */
Taints taints_from_json(Symbols *symbols, json_t *list);
Tolerations tolerations_from_json(Symbols *symbols, json_t *list);

/* From a template's field "taint:KEY", whose value is "VALUE:EFFECT". */
Taint taint_from_template(Symbols *symbols, const char *key, const char *value_and_effect);

/* A NoSchedule taint with an empty value. */
Taint taint_no_schedule(Symbols *symbols, const char *key);

/* These two are inline because they run for each shape, node and taint. */
static inline bool taint_is_tolerated(const Taint *taint, const Tolerations *tolerations) {
    FOR_EACH (const Toleration, toleration, *tolerations)
        if ((!toleration->key || toleration->key == taint->key) &&
            (!toleration->value || toleration->value == taint->value) &&
            (toleration->effect == EFFECT_ANY || toleration->effect == taint->effect))
            return true;
    return false;
}

/* Whether the taint keeps a pod with these tolerations from being scheduled. */
static inline bool taint_repels(const Taint *taint, const Tolerations *tolerations) {
    return taint->effect >= EFFECT_NO_SCHEDULE && !taint_is_tolerated(taint, tolerations);
}
