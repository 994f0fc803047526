/* One simulation, from its flags to its result. Each has its own databases, so several can run at
 * once. */
#pragma once

#include "cli/stored_flags.h"
#include "simulate/simulate.h"

typedef struct {
    Flags flags;
    json_t *swept;        /* the values that a sweep gave it, by flag; NULL if it is not of one */
    const char *database; /* NULL if it starts from a snapshot */
    SimulationOptions options;
    SimulationResult result;
    Texts warnings; /* about its snapshot */
    bool is_done;
    Error error; /* unless it is done */
} Scenario;

/* Reads the files that its flags name. Set the first three members and the period first. */
bool scenario_prepare(Scenario *scenario, Error *error);

/* Runs them on every core, and shows their progress. Fails with the error of the first that failed.
 */
bool scenarios_run(Scenario *scenarios, size_t count, Error *error);

void scenario_free(Scenario *scenario);
