/* The three resources among which a node's price is split, and their weights: see cost_weights. */
#pragma once

#include "base/table.h"
#include "store/db.h"

typedef enum {
    PAID_CPU,    /* millicores */
    PAID_MEMORY, /* bytes */
    PAID_GPUS,   /* whole devices */
    PAID_COUNT
} PaidResource;

typedef struct {
    double of[PAID_COUNT];
} PaidAmounts;

PaidAmounts paid_weights(Db *db);

/* Reads a pod's requests or a node's capacity. `devices` remembers what each resource is. */
PaidAmounts paid_amounts(Db *db, Table *devices, json_t *quantities);
