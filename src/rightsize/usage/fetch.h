/* Runs all the queries for one period, and adds up the samples by workload. It stores nothing. */
#pragma once

#include "rightsize/usage/prometheus.h"
#include "rightsize/usage/samples.h"

typedef struct {
    Prometheus *prometheus;
    Db *db; /* for owners and labels that Prometheus lacks */
    const WorkloadKey *workload_key;
    Owners *owners;
    const char *matchers;
    double throttle_threshold;
} UsageSource;

/* On failure the usage is incomplete, and must not be stored. */
bool period_usage_fetch(const UsageSource *source, PeriodUsage *usage, Error *error);
