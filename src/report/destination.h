/* Where a page goes: a file that appears whole or not at all, or "-" for standard output. */
#pragma once

#include "report/html.h"

bool destination_check(const char *path, const char *database, Error *error);

bool destination_write(const char *path, const Html *page, Error *error);
