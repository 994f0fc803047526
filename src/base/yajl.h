/* yajl, set to allocate through base/memory.h, since it does not check its own allocations. */
#pragma once

#include <stdlib.h>
#include <yajl/yajl_parse.h>

#include "base/memory.h"

static inline void *yajl_hook_alloc(void *context, size_t size) {
    return memory_alloc(size);
}

static inline void *yajl_hook_resize(void *context, void *pointer, size_t size) {
    return memory_resize(pointer, size);
}

static inline void yajl_hook_free(void *context, void *pointer) {
    free(pointer);
}

static inline yajl_handle yajl_open(const yajl_callbacks *callbacks, void *context) {
    return yajl_alloc(
        callbacks, &(yajl_alloc_funcs){yajl_hook_alloc, yajl_hook_resize, yajl_hook_free}, context);
}
