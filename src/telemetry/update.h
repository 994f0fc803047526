/* Brings the tables of migrations/005-telemetry.sql up to date with the record. */
#pragma once

#include "telemetry/telemetry.h"

/* Counts and queues what is new, in one commit, so that each thing is counted once whatever
 * crashes. `may_send` is set if the last run was this attempt's, and was a live pass. */
bool telemetry_update(const TelemetryOptions *options, PassEnd end, bool *may_send, Error *error);
