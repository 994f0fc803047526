#include "heap.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#ifdef __SANITIZE_ADDRESS__
#define IS_SANITIZED 1
#else
#define IS_SANITIZED 0
#endif

enum {
    GRAIN = 32,
    CLASSES = 2048 /* larger blocks come from malloc */
};

typedef union Block {
    size_t grains;     /* while it is allocated */
    union Block *next; /* while it is on a free list */
} Block;

static Block *free_lists[CLASSES];

static int round_up(int size) {
    return (size + GRAIN - 1) / GRAIN * GRAIN;
}

static void *allocate(int size) {
    const size_t grains = (size_t)round_up(size) / GRAIN;
    Block *block = grains < CLASSES ? free_lists[grains] : NULL;
    if (block)
        free_lists[grains] = block->next;
    else
        block = memory_require(malloc(sizeof *block + grains * GRAIN));
    block->grains = grains;
    return block + 1;
}

static void release(void *bytes) {
    Block *block = (Block *)bytes - 1;
    const size_t grains = block->grains;
    if (grains >= CLASSES) {
        free(block);
        return;
    }
    block->next = free_lists[grains];
    free_lists[grains] = block;
}

static int size_of(void *bytes) {
    return (int)((Block *)bytes)[-1].grains * GRAIN;
}

static void *resize(void *bytes, int size) {
    void *moved = allocate(size);
    memcpy(moved, bytes, (size_t)MIN(size, size_of(bytes)));
    release(bytes);
    return moved;
}

static int start(void *context) {
    return SQLITE_OK;
}

void heap_install(void) {
    if (!IS_SANITIZED)
        sqlite3_config(SQLITE_CONFIG_MALLOC,
                       &(sqlite3_mem_methods){allocate, release, resize, size_of, round_up, start});
}
