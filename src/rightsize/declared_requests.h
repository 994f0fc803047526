/* Stores the requests and limits that the latest pass saw for each series of usage, for the view
 * `recommendations`. */
#pragma once

#include "store/db.h"

/* Within a write transaction. It writes only what has changed. */
void declared_requests_refresh(Db *db);
