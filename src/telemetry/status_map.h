/* Cluster Autoscaler's status ConfigMap, written from the table `standings`. */
#pragma once

#include "telemetry/telemetry.h"

/* Patches it, or creates it. Returns an owned reference to it, as an Event's involvedObject. */
json_t *status_map_write(Db *db, KubeClient *client, const char *name, Error *error);
