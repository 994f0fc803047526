/* The file's format: which migrations it has had, and which views it holds. */
#pragma once

#include "store/db.h"

enum {
    FORMAT_WITH_CHAIN = 2,
    FORMAT_OLDEST_FOR_PAUSES = 5, /* `pause` and `resume` must keep working on its views */
    FORMAT_WITH_SIGHTINGS = 7
};

/* Sets `version` to the number of migrations applied, which is 0 for an empty file. */
bool format_identify(Db *db, const char *path, int64_t *version, Error *error);

/* Applies the missing migrations and installs this program's views, in one transaction. */
bool format_upgrade(Db *db, int64_t version, Error *error);

/* Whether there is nothing for that to do. */
bool format_is_current(Db *db, int64_t version);

int64_t format_newest_version(void);
const char *format_views_digest(Arena *arena);
