/* Randomness from the operating system. The planner uses none: it has a stored seed. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

/* From 0 to 2^53 - 1, which every JSON reader holds exactly. */
int64_t random_integer(void);

/* A version 4 UUID. */
const char *random_uuid(Arena *arena);
