#include "base/free_lists.h"

#include <stdlib.h>

#include "base/memory.h"

typedef union Block {
    size_t words;      /* while it is taken */
    union Block *next; /* while it waits */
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

static _Thread_local Block *waiting[SIZES];

void *free_lists_take(size_t size) {
    size_t words = size / sizeof(Block) + 1;
    Block *block = words < SIZES ? waiting[words] : NULL;
    if (block)
        waiting[words] = block->next;
    else
        block = memory_require(reallocarray(NULL, words + 1, sizeof(Block)));
    block->words = words;
    return block + 1;
}

void free_lists_give_back(void *bytes) {
    Block *block = (Block *)bytes - 1;
    size_t words = block->words;
    if (words >= SIZES) {
        free(block);
        return;
    }
    block->next = waiting[words];
    waiting[words] = block;
}

void free_lists_release(void) {
    for (size_t words = 0; words < SIZES; words++) {
        while (waiting[words]) {
            Block *block = waiting[words];
            waiting[words] = block->next;
            free(block);
        }
    }
}
