/* How long passes take, as upstream's histogram and summary of the function "main". */
#pragma once

#include "base/buffer.h"
#include "store/db.h"

/* Adds the runs that are new. */
void durations_count(Db *db);

/* These append the samples of the metric `name`. */
void durations_write_histogram(Db *db, const char *name, Buffer *out);
void durations_write_summary(Db *db, const char *name, Buffer *out);
