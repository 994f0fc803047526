/* The two resources that are right-sized. Amounts are millicores and bytes. */
#pragma once

#include <stdint.h>

typedef enum {
    CPU,
    MEMORY,
    RESOURCES
} Resource;

#define FOR_EACH_RESOURCE(resource)                                                                \
    for (Resource resource = CPU; (resource) < RESOURCES; (resource)++)

static inline const char *resource_name(Resource resource) {
    return resource == CPU ? "cpu" : "memory";
}

static inline Resource resource_named(const char *name) {
    return *name == 'c' ? CPU : MEMORY;
}

/* Marks a missing request or limit. It is less than every amount. */
#define UNSET INT64_C(-1)

/* 4 PiB. A double holds every amount up to it exactly, and a thousand of them can be summed. */
#define LARGEST_AMOUNT (INT64_C(1) << 52)

typedef struct {
    int64_t request, limit;
} Amounts;
