/* Appends a plan to the record: its decisions, what they beat, and its verdicts. */
#pragma once

#include "model/plan.h"
#include "store/runs.h"

/* Gives each new decision and removal its IDs. */
void plans_record(Db *db, const Run *run, const Cluster *cluster, Plan *plan, Arena *arena);
