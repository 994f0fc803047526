/* Growable arrays in an arena. A zeroed list is empty. Pushing may move the items. */
#pragma once

#include <stdlib.h>

#include "base/arena.h"

#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Appends the value. The arguments after the list are that one value. */
#define LIST_PUSH(arena, list, ...)                                                                \
    do {                                                                                           \
        (list).items = list_reserve(arena, (list).items, (list).count, &(list).capacity,           \
                                    sizeof *(list).items);                                         \
        (list).items[(list).count] = (__VA_ARGS__);                                                \
        (list).count++;                                                                            \
    } while (0)

/* `item` points at each element in turn. */
#define FOR_EACH(Type, item, list)                                                                 \
    for (Type *item = (list).items; (item) && (item) < (list).items + (list).count; (item)++)

#define LIST_SORT(list, compare)                                                                   \
    ((list).count ? qsort((list).items, (list).count, sizeof *(list).items, compare) : (void)0)

/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

typedef LIST(const char *) Texts;

void *list_reserve(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));
