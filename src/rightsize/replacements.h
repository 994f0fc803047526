/* Works out what the webhook will make of the pods that replace evicted ones, and records it as
 * findings. The planner reads only those, so a replay needs neither histograms nor the webhook. */
#pragma once

#include "store/db.h"

/* Within a pass's transaction, once its templates are derived. */
void replacements_record(Db *db, int64_t run_id);
