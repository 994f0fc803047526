/* An allocator for jansson, which makes and frees a hundred small blocks for each pod that is read.
 * A freed block is kept on a list for the next request of its size. Each thread has its own
 * lists. */
#pragma once

#include <stddef.h>

/* Aligned for pointers, 64-bit integers and doubles. */
void *free_lists_alloc(size_t size);
void free_lists_free(void *bytes);

/* Returns the blocks on this thread's lists to malloc. */
void free_lists_release(void);
