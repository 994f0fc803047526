#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer each allocation is a block of its own, so that overruns are seen. */
#ifdef __SANITIZE_ADDRESS__
enum {
    FIRST_BLOCK_BYTES = 1,
    LARGEST_BLOCK_BYTES = 1
};
#else
enum {
    FIRST_BLOCK_BYTES = 256,
    LARGEST_BLOCK_BYTES = 256 * 1024
};
#endif

struct ArenaBlock {
    ArenaBlock *older;
    size_t used, capacity;
    alignas(max_align_t) char bytes[];
};

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    size_t needed;
    if (__builtin_mul_overflow(count, size, &needed) || needed > (size_t)-1 / 2)
        memory_exhausted();
    needed = (needed + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);

    ArenaBlock *block = arena->newest;
    if (!block || block->capacity - block->used < needed) {
        size_t usual = block ? MIN(2 * block->capacity, LARGEST_BLOCK_BYTES) : FIRST_BLOCK_BYTES;
        size_t capacity = MAX(usual, needed);
        block = memory_zeroed(sizeof *block + capacity);
        block->older = arena->newest;
        block->capacity = capacity;
        arena->newest = block;
    }
    block->used += needed;
    return block->bytes + block->used - needed;
}

void arena_free(Arena *arena) {
    while (arena->newest) {
        ArenaBlock *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
}

char *arena_copy(Arena *arena, const char *text) {
    return text ? arena_copy_part(arena, text, strlen(text)) : NULL;
}

char *arena_copy_part(Arena *arena, const char *text, size_t length) {
    return memcpy(arena_alloc(arena, length + 1, 1), text, length);
}

char *arena_vformat(Arena *arena, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, measured) + 1;
    va_end(measured);
    char *text = arena_alloc(arena, size, 1);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}
