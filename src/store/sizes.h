/* Records how large and how full each group is, for reports. No decision reads it. */
#pragma once

#include "model/cluster.h"
#include "store/db.h"

void sizes_record(Db *db, int64_t run_id, const Cluster *cluster);
