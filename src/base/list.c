#include "base/list.h"

#include <string.h>

void *list_reserve(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size) {
    if (count < *capacity)
        return items;
    *capacity = MAX(2 * count, 2);
    void *moved = arena_alloc(arena, *capacity, item_size);
    return count ? memcpy(moved, items, count * item_size) : moved;
}
