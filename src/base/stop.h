/* Asking a thread to stop. It looks wherever it would wait, so that it ends at a clean point. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* The longest that a thread waits without looking. */
enum {
    STOP_POLL_MS = 100
};

/* From now on SIGTERM and SIGINT ask the calling thread to stop. */
void stop_on_signals(void);

/* Makes the calling thread heed this flag, or with NULL none. Returns the one that it heeded. */
const atomic_bool *stop_heed(const atomic_bool *flag);

bool stop_is_due(void);

/* Returns false, and early, if it is time to stop. */
bool stop_or_sleep_ms(int64_t milliseconds);
