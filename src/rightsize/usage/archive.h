/* Stored usage: a histogram for each series and week, and the ranges of time that they cover.
 * A period's samples and its range are one commit, so no sample is counted twice. */
#pragma once

#include "rightsize/usage/tally.h"

typedef struct {
    Db *db;
    const char *keyed_by, *source;
} Archive;

/* The newest part of `wanted` that is not covered. It is empty if all is. */
Period archive_newest_gap(const Archive *archive, Period wanted);
int64_t archive_missing_seconds(const Archive *archive, Period wanted);

/* The period lies within one week. If another collection has covered any of it meanwhile, nothing
 * is stored and the harvest's `samples` becomes 0. */
bool archive_store(const Archive *archive, Harvest *harvest, Error *error);

/* Drops what is older than `kept`, to within a tenth of its length. */
bool archive_age_out(const Archive *archive, Period kept, Error *error);

/* Makes what was stored or dropped count: sums the weeks again, and moves escalation levels.
 * Unless the collection is complete, a sum that would shrink stays as it was, and stale. */
bool archive_publish(Db *db, int64_t max_level, bool is_complete, Error *error);

static inline int64_t week_of(int64_t time) {
    return time - time % WEEK_SECONDS;
}
