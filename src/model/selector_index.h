/* Finds, among many label selectors, the few that could select a pod.
 *
 * Each selector is filed under one label that a pod must have, and under its namespaces. A look-up
 * then costs the pod's labels and not the number of selectors. */
#pragma once

#include "model/shape.h"

typedef struct {
    Selector selector;
    const Symbol *const *namespaces;
    size_t namespace_count; /* 0 if it may select pods of any namespace */
} IndexedSelector;

typedef LIST(size_t) Positions;
typedef struct SelectorIndex SelectorIndex;

/* It lives in the arena, and does not keep `selectors`. */
SelectorIndex *selector_index_build(Arena *arena, const IndexedSelector *selectors, size_t count);

/* The positions, in order, of the selectors that may select the pod. The caller still checks each.
 * The list is borrowed until the next call. */
Positions selector_index_find(SelectorIndex *index, const Shape *shape);
