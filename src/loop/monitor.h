/* Serves /metrics and /health-check for a loop, on a thread of its own. */
#pragma once

#include "telemetry/telemetry.h"

typedef struct {
    const char *address; /* HOST:PORT; no host means every one, and "" that nothing is served */
    int64_t max_inactivity_seconds, max_failing_seconds, max_startup_seconds;
} MonitorOptions;

typedef struct Monitor Monitor;

/* All that it is given is borrowed. NULL on error. */
Monitor *monitor_start(const MonitorOptions *options, const TelemetryOptions *telemetry,
                       const char *db_path, Error *error);
void monitor_stop(Monitor *monitor); /* takes NULL */

/* Notes an iteration of the loop. Standing by for the Lease counts as success. */
void monitor_note_iteration(Monitor *monitor, bool succeeded);
