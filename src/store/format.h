/* The file's format: which migrations it has had, and which views it holds. */
#pragma once

#include "store/db.h"

/* Sets `version` to the number of migrations applied, which is 0 for an empty file. */
bool format_identify(Db *db, const char *path, int64_t *version, Error *error);

/* Applies the missing migrations and installs this program's views, in one transaction. */
bool format_upgrade(Db *db, int64_t version, Error *error);
