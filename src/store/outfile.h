/* Files that a command writes beside the database. Each appears whole or not at all. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* Refuses the database, the files that SQLite keeps beside it, and any other SQLite file.
 * `database` may be NULL. */
bool outfile_check(const char *path, const char *database, Error *error);

/* Whether it is the database, or a file that SQLite keeps beside it. */
bool outfile_belongs_to_database(const char *path, const char *database);

/* These two leave the cause of a failure in errno. A link is followed, and not replaced. */
bool outfile_write_all(int file, const char *bytes, size_t length);
bool outfile_replace(const char *path, mode_t mode, const char *bytes, size_t length);
