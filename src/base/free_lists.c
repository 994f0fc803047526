#include "base/free_lists.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

typedef union Block {
    size_t words;      /* while it is in use */
    union Block *next; /* while it is on a list */
} Block;

/* Under AddressSanitizer nothing is reused, so that a use after free is seen. */
#ifdef __SANITIZE_ADDRESS__
enum {
    SIZES = 1
};
#else
enum {
    SIZES = 160
};
#endif

static _Thread_local Block *free_blocks[SIZES];

static size_t words_for(size_t size) {
    return size ? (size - 1) / sizeof(Block) + 1 : 1;
}

void *free_lists_alloc(size_t size) {
    size_t words = words_for(size);
    Block *block = words < SIZES ? free_blocks[words] : NULL;
    if (block)
        free_blocks[words] = block->next;
    else
        block = memory_require(reallocarray(NULL, words + 1, sizeof(Block)));
    block->words = words;
    return block + 1;
}

void free_lists_free(void *bytes) {
    Block *block = (Block *)bytes - 1;
    size_t words = block->words;
    if (words >= SIZES) {
        free(block);
        return;
    }
    block->next = free_blocks[words];
    free_blocks[words] = block;
}

size_t free_lists_size(const void *bytes) {
    return ((const Block *)bytes - 1)->words * sizeof(Block);
}

void *free_lists_resize(void *bytes, size_t size) {
    Block *block = (Block *)bytes - 1;
    const size_t words = words_for(size);
    if (block->words >= SIZES && words >= SIZES) {
        block = memory_require(reallocarray(block, words + 1, sizeof(Block)));
        block->words = words;
        return block + 1;
    }
    void *resized = memcpy(free_lists_alloc(size), bytes, MIN(size, free_lists_size(bytes)));
    free_lists_free(bytes);
    return resized;
}

void free_lists_release(void) {
    for (size_t words = 0; words < SIZES; words++) {
        while (free_blocks[words]) {
            Block *block = free_blocks[words];
            free_blocks[words] = block->next;
            free(block);
        }
    }
}
