#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

void memory_exhausted(void) {
    fputs("plimsoll: out of memory\n", stderr);
    _Exit(1);
}

void *memory_require(void *pointer) {
    if (!pointer)
        memory_exhausted();
    return pointer;
}

void *memory_zeroed(size_t size) {
    return memory_require(calloc(1, MAX(size, 1)));
}

void *memory_resize(void *pointer, size_t size) {
    return memory_require(realloc(pointer, MAX(size, 1)));
}
