/* Stored usage: a histogram for each series and week. A period's samples and its coverage are one
 * commit, so no sample is counted twice. */
#pragma once

#include "rightsize/usage/coverage.h"

/* The period lies within one week. If another collection has covered any of it meanwhile, nothing
 * is stored. */
bool usage_store_add(const UsageStore *store, PeriodUsage *usage, Error *error);

/* Drops what is older than `kept`, to within a tenth of its length. Sets `leaves_gap` if some of
 * `kept` had to go with it, and should be collected again. */
bool usage_store_expire(const UsageStore *store, Period kept, bool *leaves_gap, Error *error);

/* Updates each series' summary after samples were added or dropped, and its escalation level.
 * Unless the collection is complete, a summary that would shrink is left as it is, marked stale. */
bool usage_store_publish(Db *db, int64_t max_level, bool is_complete, Error *error);

static inline int64_t week_of(int64_t time) {
    return time - time % WEEK_SECONDS;
}
