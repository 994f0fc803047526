/* Reads a record for what a simulation needs of it, into temporary tables of its connection. */
#pragma once

#include "simulate/cluster.h"
#include "simulate/simulate.h"

enum {
    DEFAULT_BOOT_SECONDS = 180
};

/* Fills the tables that history.sql and lives.sql describe, and tallies what really happened. */
void history_prepare(Db *source, const SimulatedPeriod *period, Tally *recorded);

/* The medians over the whole record. `boot_seconds` replaces the measured one, unless it is
 * negative. */
GroupTimes history_group_times(Db *source, const char *group, int64_t boot_seconds);
bool history_knows_boot_time(Db *source, const char *group);

/* How long an evicted pod takes to go, unless its grace period is shorter. */
int64_t history_termination_seconds(Db *source);

void history_read_shortages(SimCluster *cluster, SimGroup *group);

/* The rest need no preparation. */

/* That pass, or the live one before it if it is a dry run among live ones. */
int64_t history_pass_to_start_at(Db *source, int64_t run_id);
int64_t history_time_of_pass(Db *source, int64_t run_id);

/* Whether some group had a price at the start of the period, and some at its end. */
bool history_has_prices(Db *source, const SimulatedPeriod *period);
