/* What a range of time showed of a container: first of one pod's, and then of a workload's. */
#pragma once

#include "rightsize/histogram.h"
#include "rightsize/resource.h"
#include "rightsize/workload.h"

enum {
    STEP_SECONDS = 60, /* between samples */
    MOST_STEPS = 512,  /* in one query */
    DAY_SECONDS = 24 * 3600,
    WEEK_SECONDS = 7 * DAY_SECONDS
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

/* Set `period`, and the next two for a refill, and zero the rest; the owner frees the arena. */
typedef struct {
    Period period;
    Resource refilled;   /* all that is asked for, if the period is in a hole */
    int64_t refilled_at; /* 0 if it is not */
    Arena arena;
    LIST(Tally *) tallies;
    LIST(Ownership) ownerships; /* those that the names would not have told */
    int64_t samples;
    bool has_samples_at[RESOURCES][MOST_STEPS]; /* by step of the period */

    /* Once it is stored. */
    int64_t covered_seconds;
    bool was_overtaken; /* by another collection, and then nothing was stored */
} PeriodUsage;

static inline bool period_usage_is_of(const PeriodUsage *usage, Resource resource) {
    return !usage->refilled_at || usage->refilled == resource;
}
