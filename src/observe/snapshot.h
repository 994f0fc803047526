/* Reads what kubectl or a cloud's command printed, as JSON or YAML. Unused kinds are skipped. */
#pragma once

#include "observe/kind.h"

/* The path "-" is standard input. An error names the file, the line and the cause. */
bool snapshot_read(const char *path, KindFinder provider_kinds, Staging *staging, Error *error);
