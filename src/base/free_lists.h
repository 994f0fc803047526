/* An allocator for jansson and SQLite, which make and free a hundred small blocks for each pod that
 * is read, and thousands for each query that is compiled. A freed block is kept on a list for the
 * next request of its size. Each thread has its own lists. */
#pragma once

#include <stddef.h>

/* Aligned for pointers, 64-bit integers and doubles. */
void *free_lists_alloc(size_t size);
void free_lists_free(void *bytes);
void *free_lists_resize(void *bytes, size_t size);
size_t free_lists_size(const void *bytes); /* at least what was asked for */

/* Returns the blocks on this thread's lists to malloc. */
void free_lists_release(void);
