/* What a range of time showed of a container: first of one pod's, and then of a workload's. */
#pragma once

#include "rightsize/histogram.h"
#include "rightsize/resource.h"
#include "rightsize/workload.h"

enum {
    STEP_SECONDS = 60, /* between samples */
    WEEK_SECONDS = 7 * 24 * 3600
};

/* Both are multiples of the step. The end is not part of it. */
typedef struct {
    int64_t start, end;
} Period;

/* See usage_series for what these mean. */
typedef struct {
    Histogram histogram;
    int64_t last_at, troubled_at, scarred_at;
    Amounts declared;
    int64_t pods;
} Use;

typedef struct {
    Workload workload;
    const char *container;
    Use uses[RESOURCES];
} Tally;

typedef struct {
    const char *namespace;
    Owner controller, owner;
} Ownership;

/* Set `period` and zero the rest; the owner frees the arena. */
typedef struct {
    Period period;
    Arena arena;
    LIST(Tally *) tallies;
    LIST(Ownership) ownerships; /* those that the names would not have told */
    int64_t samples;
} Harvest;
