/* What was spent, under each name of each dimension, and over which times. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/hash.h"
#include "base/list.h"

/* These hold what pods requested. */
#define DIMENSION_NAMESPACE "namespace"
#define DIMENSION_WORKLOAD "workload"
#define DIMENSION_GROUP "group"
#define DIMENSION_LABEL "label:" /* and the key */
/* This holds each group's whole cost, so the rest of it is idle. */
#define DIMENSION_NODES "nodes"

#define NAME_IDLE "(idle)"
#define NAME_NO_LABEL "(no label)"
#define NAME_NO_GROUP "(no group)"
#define NAME_FOLDED "(folded)"

enum {
    SECONDS_PER_DAY = 24 * 3600
};

/* Time without a price is kept apart, so that it is never taken to be free. */
typedef struct {
    double cost;
    double unpriced_seconds; /* node-seconds */
} Spend;

static inline void spend_add(Spend *sum, Spend part, double times) {
    sum->cost += part.cost * times;
    sum->unpriced_seconds += part.unpriced_seconds * times;
}

static inline bool spend_is_zero(Spend spend) {
    return spend.cost <= 0 && spend.unpriced_seconds <= 0;
}

/* What is left of a whole. An error of rounding is nothing. */
Spend spend_rest(Spend whole, Spend part);

typedef struct {
    const char *name;
    Spend spend;
    UT_hash_handle hh;
} Account;

typedef struct {
    const char *name;
    Account *accounts;
    Spend sum;
    UT_hash_handle hh;
} Dimension;

typedef struct {
    int64_t start, end;
} Stretch;
typedef LIST(Stretch) Stretches;

/* A zeroed Ledger is empty. The owner calls ledger_clear. */
typedef struct {
    Arena arena;
    Dimension *dimensions;
    Stretches watched; /* oldest first */
} Ledger;

#define LEDGER_FOR_EACH(Type, item, first)                                                         \
    for (const Type *item = (first); item; (item) = (item)->hh.next)

/* Adds an empty one if there is none. */
Dimension *ledger_dimension(Ledger *ledger, const char *name);

/* Copies the names. Nothing opens no account. */
void ledger_charge(Ledger *ledger, const char *dimension, const char *name, Spend spend);

void ledger_watch(Ledger *ledger, Stretch stretch);
void ledger_clear(Ledger *ledger);
