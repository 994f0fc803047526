/* Cooperative cancellation. A thread checks its flag wherever it would wait, so that it stops at a
 * clean point. */
#pragma once

#include <stdatomic.h>

#include "base/clock.h"

/* The longest that a thread waits between checks. */
enum {
    STOP_POLL_MS = 100
};

/* From now on SIGTERM and SIGINT ask the calling thread to stop. */
void stop_on_signals(void);

/* Sets the flag that asks the calling thread to stop; NULL for none. Returns the previous one. */
const atomic_bool *stop_set_flag(const atomic_bool *flag);

bool stop_is_due(void);

/* Returns false, and early, if it is time to stop. */
bool stop_or_sleep_ms(const Clock *clock, int64_t milliseconds);
