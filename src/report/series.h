/* A figure through the period. Each column keeps its highest and lowest value, so a peak or a dip
 * of one pass shows in a month of them. Its peak and its sum are exact. */
#pragma once

#include "report/period.h"

/* A zeroed Series is known nowhere. */
typedef struct {
    double highest[PERIOD_COLUMNS], lowest[PERIOD_COLUMNS];
    bool is_known[PERIOD_COLUMNS];
    double peak;
    int64_t peak_at; /* when it was first reached; 0 while nothing is known */
    double seconds;  /* the value times the time for which it held, such as node-seconds */
} Series;

void series_hold(Series *series, const Period *period, PassRange range, double value);

/* Adds up figures whose ranges overlap, such as the sizes of all groups. */
typedef struct {
    double *changes; /* by pass */
} Tally;

Tally tally_start(Arena *arena, const Period *period);
void tally_add(Tally tally, PassRange range, double value);

/* The sum, in the passes where it is `known`. */
Series *tally_finish(Tally tally, Arena *arena, const Period *period, PassRange known);
