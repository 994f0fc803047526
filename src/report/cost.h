/* What nodes cost, at the price that held at each moment. Prices have no currency. */
#pragma once

#include "report/series.h"

typedef struct {
    PassRange range;
    double hourly; /* of one node */
} Price;

/* Of one group, oldest first. Passes that none covers are unpriced. */
typedef LIST(Price) Prices;

/* Time without a price is kept apart, so that it is never taken to be free. */
typedef struct {
    double amount;
    double priced_seconds, unpriced_seconds; /* node-seconds */
} Cost;

Cost cost_of_nodes(const Period *period, Prices prices, PassRange range, double nodes);

/* Adds what those nodes cost an hour, in each pass that has a price. */
void cost_tally(Tally tally, Prices prices, PassRange range, double nodes);

void cost_add(Cost *sum, Cost part);

/* Whether nodes ran and none of their time had a price. */
bool cost_is_unpriced(Cost cost);
