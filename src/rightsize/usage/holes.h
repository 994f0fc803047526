/* Collected times that lack one resource. It is asked for again alone, so that a server that never
 * has it still gives the other, and no sample is counted twice. Errors stick to the database. */
#pragma once

#include "rightsize/usage/ranges.h"

typedef struct {
    Resource resource;
    Period period;
} Hole;
typedef LIST(Hole) Holes;

/* The newest first: those of the last day, and any not asked for again within a day. */
Holes holes_due(const Archive *archive, Arena *arena, Period wanted, int64_t now);

/* Cuts a refill's period out of its hole. False if another collection has filled any of it. */
bool holes_take(const Archive *archive, const PeriodUsage *refill);

/* Notes what a usage lacks, once its ranges have been added. */
void holes_add(const Archive *archive, const PeriodUsage *usage);

/* Call it whenever ranges are given up, since those will be collected whole. */
void holes_drop_uncovered(Db *db);
