/* The metrics, in Prometheus' text format. */
#pragma once

#include "telemetry/telemetry.h"

/* Like metrics_write, for the file that an attempt leaves: it also says how the attempt ended.
 * Without `end.db`, it has only what needs no database. */
bool metrics_write_after(PassEnd end, const TelemetryOptions *options, Buffer *out, Error *error);
