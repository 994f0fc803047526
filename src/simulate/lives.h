/* Separates what a record's pods asked for from what its policy did to them.
 *
 * A pod that was evicted, or lost its node, and the next pod of its controller are one life. A
 * replica's life ends at a time. Any other ends once it has run so long, however long it waited. */
#pragma once

#include "simulate/figures.h"
#include "simulate/simulate.h"

/* Fills the temporary table `lives`, and tallies the recorded waits and evictions. It needs the
 * tables of history.sql. */
void lives_read(Db *source, const SimulatedPeriod *period, Tally *recorded);
