/* Records, as findings, what a plan says of the pods and nodes that it leaves alone. */
#pragma once

#include "model/plan.h"
#include "store/runs.h"

void verdicts_record(Db *db, const Run *run, const Cluster *cluster, const Plan *plan);
