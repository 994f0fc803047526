/* Matches the pods of the latest pass with stored usage, for the view `recommendations`. */
#pragma once

#include "store/db.h"

/* Within a write transaction. It writes only what has changed. */
void declared_refresh(Db *db);
