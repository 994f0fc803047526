/* What a pod asks for, as the scheduler adds it up. */
#pragma once

#include "base/json.h"

/* Takes a checked pod spec. Returns an owned map from resource to amount, without zeros. */
json_t *requests_of_pod(const json_t *spec);

typedef enum {
    SPEC_COUNTS,
    SPEC_YIELDS_TO_STATUS, /* for a resize that the kubelet has found infeasible */
} SpecUse;

/* The same for a pod that may be in mid-resize. `status` may be NULL. */
json_t *requests_with_status(const json_t *spec, const json_t *status, SpecUse use);
