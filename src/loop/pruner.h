/* Prunes for the loop on a thread and a connection of its own, so that no pass waits for it. */
#pragma once

#include "base/thread.h"
#include "store/store.h"

/* A zeroed one is idle. */
typedef struct {
    Thread thread;
    Store store;
    atomic_bool is_busy;
} BackgroundPruner;

/* Starts a prune if one is due, and none is running. */
void pruner_start_if_due(BackgroundPruner *pruner, const Store *store);

/* The next prune finishes what this cuts short. */
void pruner_stop(BackgroundPruner *pruner);
