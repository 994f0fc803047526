/* With --balance-similar-node-groups, an order is shared among groups whose nodes are alike. */
#pragma once

#include "plan/state.h"

typedef struct Balance Balance;

Balance *balance_open(Planner *planner);

/* The pool, and every similar one that may grow and would take the same pods. */
Pools balance_peers(Balance *balance, Pool *pool, Arena *arena);

/* Notes in the plan how a pool that won a round compares with each other group. */
void balance_record(Balance *balance, Pool *pool);
