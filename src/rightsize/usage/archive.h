/* Stored usage: a histogram for each series and week. A period's samples and its coverage are one
 * commit, so no sample is counted twice. */
#pragma once

#include "rightsize/usage/ranges.h"

/* The period lies within one week. If another collection has covered any of it meanwhile, nothing
 * is stored. */
bool archive_store(const Archive *archive, PeriodUsage *usage, Error *error);

/* Drops what is older than `kept`, to within a tenth of its length. Sets `leaves_gap` if some of
 * `kept` had to go with it, and should be collected again. */
bool archive_age_out(const Archive *archive, Period kept, bool *leaves_gap, Error *error);

/* Makes what was stored or dropped count: sums the weeks again, and moves escalation levels.
 * Unless the collection is complete, a sum that would shrink stays as it was, and stale. */
bool archive_publish(Db *db, int64_t max_level, bool is_complete, Error *error);

static inline int64_t week_of(int64_t time) {
    return time - time % WEEK_SECONDS;
}
