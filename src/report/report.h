/* A period of the record, as one HTML page that loads nothing else. */
#pragma once

#include "report/html.h"
#include "store/db.h"

/* `since` and `until` are Unix seconds, or 0 for an open end. `name` is the database's file name.
 * The same record gives the same bytes. */
bool report_write(Html *page, Db *db, const char *name, int64_t since, int64_t until, Error *error);
