/* A source of randomness. The planner uses none: it has a stored seed. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

typedef struct {
    int64_t (*integer)(void *context);
    const char *(*uuid)(void *context, Arena *arena);
    void *context;
} Random;

extern const Random SYSTEM_RANDOM;

/* From 0 to 2^53 - 1, which every JSON reader holds exactly. */
int64_t random_integer(const Random *random);

/* A version 4 UUID. */
const char *random_uuid(const Random *random, Arena *arena);
