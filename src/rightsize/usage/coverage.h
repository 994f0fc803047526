/* The times for which usage has been collected. Only a minute that had samples is among them: for
 * a store that is down, Thanos gives the same empty reply as for times with no data. */
#pragma once

#include "rightsize/usage/samples.h"

/* The usage of one source, under one set of --workload-label. */
typedef struct {
    Db *db;
    const char *keyed_by, *source;
} UsageStore;

enum {
    /* A gap this short between samples is a missed or slow scrape, not a missing store. */
    LONGEST_BRIDGED_SECONDS = 300
};

#define BIND_USAGE_STORE(store)                                                                    \
    BIND_TEXT(":keyed_by", (store)->keyed_by), BIND_TEXT(":source", (store)->source)
#define BIND_PERIOD(period)                                                                        \
    BIND_INTEGER(":start", (period).start), BIND_INTEGER(":end", (period).end)

/* The newest part of `wanted` that is not covered. It is empty if all is. */
Period coverage_newest_gap(const UsageStore *store, Period wanted);
int64_t coverage_missing_seconds(const UsageStore *store, Period wanted);

/* From the first minute that is covered to the last; zeros if there is none. */
Period coverage_span(const UsageStore *store);

/* Within a write transaction, for a period that is not covered. Returns how much of it now is. */
int64_t coverage_add_sampled(const UsageStore *store, const PeriodUsage *usage);

/* A sweep is a period whose gaps were all asked for, and were empty. It is remembered for a day, so
 * that the months before a server's retention are not asked for every hour. Zeros if there is
 * none. */
Period coverage_recent_sweep(const UsageStore *store, int64_t now);
bool coverage_note_sweep(const UsageStore *store, Period swept, int64_t now, Error *error);
