/* Plans stored passes again, with the views and the planner of this program.
 *
 * Each pass sees what was really there and what was really done, so what it would have changed
 * reaches no later pass. With the stored flags it also starts from the findings that the real
 * passes left. With other flags those would be the wrong timers, backoffs and templates, so it
 * starts from the findings of the replayed pass before it. */
#pragma once

#include "pass/decide.h"

typedef struct {
    int64_t first_run, last_run;
    int64_t seed;       /* negative for each pass's own */
    const char *prices; /* a file to use in place of each pass's own prices, or NULL */
    bool changes_flags;
    FlagChooser flags;
} ReplayOptions;

typedef struct {
    int64_t passes, decisions;
    int64_t differing_passes;
    int64_t reworded;    /* decisions that differ only in their detail */
    json_t *differences; /* owned rows: the decisions that only one side has */
    Texts columns;       /* of those; borrowed from the database */
} Replayed;

/* It rewrites `copy`, which must be private: see store_open_copy. */
bool replay_run(Db *copy, const ReplayOptions *options, Replayed *result, Error *error);
