/* Predicts the requests that the webhook will give the replacements of evicted pods, and records
 * them as findings. The planner reads only those, so a replay needs neither histograms nor the
 * webhook. */
#pragma once

#include "store/db.h"

/* Within a pass's transaction, once its templates are derived. */
void replacement_requests_record(Db *db, int64_t run_id, int64_t now);
