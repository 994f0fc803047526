/* Collected periods that have samples of only one resource, in the table usage_holes. The missing
 * resource is asked for again alone, so that a server that never has it still yields the other, and
 * no sample is counted twice. Errors surface at db_check or db_commit. */
#pragma once

#include "rightsize/usage/coverage.h"

typedef struct {
    Resource resource;
    Period period;
} ResourceGap;
typedef LIST(ResourceGap) ResourceGaps;

/* The newest first: those of the last day, and any not asked for again within a day. */
ResourceGaps resource_gaps_due(const UsageStore *store, Arena *arena, Period wanted, int64_t now);

/* Removes a refill's period from its gap. False if another collection has filled any of it. */
bool resource_gaps_take(const UsageStore *store, const PeriodUsage *refill);

/* Records the gaps in a period, once its coverage has been added. */
void resource_gaps_add(const UsageStore *store, const PeriodUsage *usage);

/* Call it whenever coverage is dropped, since those periods will be collected whole. */
void resource_gaps_drop_uncovered(Db *db);
