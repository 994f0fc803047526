/* Carries out recorded decisions. It reads them back from the database, so nothing can be done
 * that is not already durable there. */
#pragma once

#include "provider/provider.h"
#include "store/runs.h"

/* Gives an outcome to each decision that an earlier pass left open, from what this pass has just
 * observed. Nothing is sent again. */
void act_settle(Db *db, const Run *run);

/* Tries every decision of the run, and fails if any write did. */
bool act_on_decisions(Db *db, const Run *run, Provider *provider, Error *error);
