/* The latest pass in a few lines or as JSON, for `reconcile` and `status`. */
#pragma once

#include "store/db.h"

/* An owned array with a row for each verdict and reason: how many pods, and one of them. */
json_t *summary_of_pods(Db *db);
void summary_print_pods(const json_t *rows);

/* An owned row of the view `runs`, or null. */
json_t *summary_of_run(Db *db, int64_t run_id);
