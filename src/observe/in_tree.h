/* Volume types that were once built in, and that a CSI driver now attaches and counts. */
#pragma once

#include "base/json.h"

typedef struct {
    const char *driver, *handle; /* borrowed; the driver is NULL for a volume of another type */
} InTreeVolume;

/* `source` is a volume in a pod's spec, or the spec of a PersistentVolume. */
InTreeVolume in_tree_volume(const json_t *source);

/* The driver that took over from a built-in provisioner. Any other name is returned as it is. */
const char *in_tree_driver(const char *provisioner);
