#include "base/memory.h"

#include <openssl/crypto.h>
#include <stdlib.h>

#include "base/log_output.h"

void memory_exhausted(void) {
    log_fatal("out of memory");
}

void *memory_require(void *pointer) {
    if (!pointer)
        memory_exhausted();
    return pointer;
}

void *memory_alloc(size_t size) {
    return memory_require(malloc(MAX(size, 1)));
}

void *memory_zeroed(size_t size) {
    return memory_require(calloc(1, MAX(size, 1)));
}

void *memory_resize(void *pointer, size_t size) {
    return memory_require(realloc(pointer, MAX(size, 1)));
}

static void *alloc_for_openssl(size_t size, const char *file, int line) {
    return memory_alloc(size);
}

static void *resize_for_openssl(void *pointer, size_t size, const char *file, int line) {
    return memory_resize(pointer, size);
}

static void free_for_openssl(void *pointer, const char *file, int line) {
    free(pointer);
}

void memory_setup(void) {
    CRYPTO_set_mem_functions(alloc_for_openssl, resize_for_openssl, free_for_openssl);
}
