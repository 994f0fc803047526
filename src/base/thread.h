/* A thread whose work function returns once stop_is_due. A zeroed Thread has not started. */
#pragma once

#include <pthread.h>

#include "base/error.h"
#include "base/stop.h"

typedef struct {
    void (*work)(void *context);
    void *context;
    pthread_t id;
    atomic_bool is_stopping;
} Thread;

/* The Thread must not move until it is stopped. */
bool thread_start(Thread *thread, void (*work)(void *context), void *context, Error *error);

/* Asks it to stop, and joins it. Does nothing unless it has started. */
void thread_stop(Thread *thread);
