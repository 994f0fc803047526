/* An allocator for jansson, which makes and frees a hundred small blocks for each pod that is read.
 * A freed block waits in a list for the next request of its size. Each thread has its own lists. */
#pragma once

#include <stddef.h>

/* Aligned for pointers, 64-bit integers and doubles. */
void *free_lists_take(size_t size);
void free_lists_give_back(void *bytes);

/* Frees the blocks that wait in this thread's lists. */
void free_lists_release(void);
