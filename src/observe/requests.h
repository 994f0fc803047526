/* What a pod asks for, as the scheduler adds it up. */
#pragma once

#include "base/json.h"

/* Takes a checked pod spec. Returns an owned map from resource to amount, without zeros. */
json_t *requests_of_pod(const json_t *spec);
