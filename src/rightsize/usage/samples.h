/* The samples of one period, by container: first for each pod, and then summed by workload. */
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

/* One resource of one container. The fields are those of usage_series. */
typedef struct {
    Histogram histogram;
    int64_t last_at;
    int64_t troubled_at; /* the last OOM kill or throttling, or 0 */
    int64_t scarred_at;  /* when it last showed an OOM kill of unknown age, or 0 */
    Amounts declared;
    int64_t pods;
} ResourceSamples;

typedef struct {
    Workload workload;
    const char *name;
    ResourceSamples of[RESOURCES];
} ContainerSamples;

typedef struct {
    const char *namespace;
    Owner controller, owner;
} Ownership;

/* Set `period`, and the next two for a refill, and zero the rest; the owner frees the arena. */
typedef struct {
    Period period;
    Resource refilled;   /* the only resource asked for, when refilling a gap */
    int64_t refilled_at; /* 0 unless this is a refill */
    Arena arena;
    LIST(ContainerSamples *) containers;
    LIST(Ownership) ownerships; /* those that the names do not imply */
    int64_t samples;
    bool has_samples_at[RESOURCES][MOST_STEPS]; /* by step of the period */

    /* Once it is stored. */
    int64_t covered_seconds;
    bool was_overtaken; /* another collection covered it first, so nothing was stored */
} PeriodUsage;

static inline bool period_usage_is_of(const PeriodUsage *usage, Resource resource) {
    return !usage->refilled_at || usage->refilled == resource;
}
