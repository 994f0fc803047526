/* Allocation that cannot fail: when memory runs out, the program exits with status 1.
 * A pass may stop at any point, since the next one settles whatever it left open. */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Makes OpenSSL use this allocator too. Call it before anything else. */
void memory_setup(void);

_Noreturn void memory_exhausted(void);

/* Returns `pointer`, which a library has just allocated, or exits if it is NULL. */
void *memory_require(void *pointer) __attribute__((returns_nonnull));

void *memory_alloc(size_t size) __attribute__((returns_nonnull));
void *memory_zeroed(size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *pointer, size_t size) __attribute__((returns_nonnull));
