/* The same pass, again and again, until stop_is_due. All that carries over in memory is connections
 * and watches, which save time and change no decision. */
#pragma once

#include "loop/monitor.h"
#include "pass/source.h"

typedef struct {
    Store *store;
    Source *source; /* open; it is opened again whenever it could not be read */
    Monitor *monitor;
    bool wakes_for_pods;

    /* Like pass_run, with all that follows a pass. */
    bool (*run_pass)(void *context, int64_t *run_id, Error *error);
    void *context;
} PassLoop;

/* A pass that fails is logged and tried again. The loop itself fails only for bad input at its
 * start, or if the database is deleted or replaced. It releases the Lease either way. */
bool loop_run(const PassLoop *loop, Error *error);
