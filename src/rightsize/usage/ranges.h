/* The times for which usage has been collected. Only a minute that had samples is among them: for
 * a store that is down, Thanos gives the same empty reply as for times that nobody has. */
#pragma once

#include "rightsize/usage/tally.h"

/* The usage of one source, under one set of --workload-label. */
typedef struct {
    Db *db;
    const char *keyed_by, *source;
} Archive;

enum {
    /* Between samples, a silence this short is a missed or a slow scrape, and no missing store. */
    LONGEST_BRIDGED_SECONDS = 300
};

#define BIND_ARCHIVE(archive)                                                                      \
    BIND_TEXT(":keyed_by", (archive)->keyed_by), BIND_TEXT(":source", (archive)->source)
#define BIND_PERIOD(period)                                                                        \
    BIND_INTEGER(":start", (period).start), BIND_INTEGER(":end", (period).end)

/* The newest part of `wanted` that is not covered. It is empty if all is. */
Period ranges_newest_gap(const Archive *archive, Period wanted);
int64_t ranges_missing_seconds(const Archive *archive, Period wanted);

/* From the first minute that is covered to the last; zeros if there is none. */
Period ranges_span(const Archive *archive);

/* Within a write transaction, for a period that is not covered. Returns how much of it now is. */
int64_t ranges_add_sampled(const Archive *archive, const PeriodUsage *usage);

/* Within a write transaction: uncovers what lies after the last sample. A file has such ranges if
 * an earlier release collected into it with a clock that was ahead, or a store that was down. */
void ranges_end_with_samples(Db *db);

/* A sweep is a period whose gaps were all asked for, and were empty. It is remembered for a day, so
 * that the months before a server's retention are not asked for every hour. Zeros if there is none.
 */
Period ranges_recent_sweep(const Archive *archive, int64_t now);
bool ranges_note_sweep(const Archive *archive, Period swept, int64_t now, Error *error);
