/* The metrics as a file for node_exporter's textfile collector, which may read it at any moment. */
#pragma once

#include "telemetry/telemetry.h"

bool metrics_file_write(const TelemetryOptions *options, PassEnd end, Error *error);
