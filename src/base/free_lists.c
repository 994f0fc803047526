#include "base/free_lists.h"

#include <stdlib.h>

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
    SIZES = 32
};
#endif

static _Thread_local Block *free_blocks[SIZES];

void *free_lists_alloc(size_t size) {
    size_t words = size / sizeof(Block) + 1;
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

void free_lists_release(void) {
    for (size_t words = 0; words < SIZES; words++) {
        while (free_blocks[words]) {
            Block *block = free_blocks[words];
            free_blocks[words] = block->next;
            free(block);
        }
    }
}
