/* Asks Prometheus all about one period, and adds up its pods by workload. It stores nothing. */
#pragma once

#include "rightsize/usage/prometheus.h"
#include "rightsize/usage/tally.h"

typedef struct {
    Prometheus *prometheus;
    Db *db; /* for what passes know of pods that Prometheus has no owner for */
    const Keying *keying;
    Owners *owners;
    const char *matchers;
    double throttle_threshold;
} UsageSource;

/* On failure the usage is incomplete, and must not be stored. */
bool period_usage_fetch(const UsageSource *source, PeriodUsage *usage, Error *error);
