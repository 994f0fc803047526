/* yajl, with this program's way of running out of memory. By itself it checks no allocation. */
#pragma once

#include <stdlib.h>
#include <yajl/yajl_parse.h>

#include "base/memory.h"

static inline void *yajl_take(void *context, size_t size) {
    return memory_take(size);
}

static inline void *yajl_resize(void *context, void *pointer, size_t size) {
    return memory_resize(pointer, size);
}

static inline void yajl_give_back(void *context, void *pointer) {
    free(pointer);
}

static inline yajl_handle yajl_open(const yajl_callbacks *callbacks, void *context) {
    return yajl_alloc(callbacks, &(yajl_alloc_funcs){yajl_take, yajl_resize, yajl_give_back},
                      context);
}
