/* The placement rules, one to a file. fit.c applies them in the scheduler's order. */
#pragma once

#include "fit/fit.h"
#include "model/reasons.h"

Match rule_taints(const Shape *shape, const Node *node, Refusal *refusal);
Match rule_node_affinity(const Shape *shape, const Node *node, Refusal *refusal);

bool rule_resources(const Shape *shape, const Slot *slot, Refusal *refusal);

/* Fills in a refusal, whose wording is evaluated only if somebody wants it. */
#define REFUSE(refusal, code, ...)                                                                 \
    do {                                                                                           \
        if (refusal) {                                                                             \
            (refusal)->reason = code;                                                              \
            (refusal)->detail = arena_format((refusal)->arena, __VA_ARGS__);                       \
        }                                                                                          \
    } while (0)
