/* Kubernetes quantities such as "250m", "1.5Gi" and "12e6", as exact integers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

/* The value is the power of ten that a quantity is multiplied by. */
typedef enum {
    QUANTITY_UNITS = 0,
    QUANTITY_THOUSANDTHS = 3,
} QuantityScale;

/* Rounds away from zero, as Kubernetes does, and saturates at ±INT64_MAX. */
bool quantity_parse(const char *text, QuantityScale scale, int64_t *value);

/* The same for an upper bound that is not negative. In whole units it rounds down, since 2.7Gi is
 * not a whole number of bytes. */
bool quantity_parse_floor(const char *text, QuantityScale scale, int64_t *value);

/* CPU is counted in millicores, and every other resource in whole units. */
QuantityScale quantity_scale_of(const char *resource);

/* The sum of two amounts that are not negative; it saturates at INT64_MAX. */
int64_t quantity_add(int64_t a, int64_t b);

/* An amount as people write it: "1500m", "4", "16Gi". */
const char *quantity_format(Arena *arena, const char *resource, int64_t amount);
