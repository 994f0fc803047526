/* The Events of a Cluster Autoscaler that runs beside a dry run. No decision reads them. */
#pragma once

#include "kube/client.h"
#include "observe/kind.h"

extern const Kind KIND_PEER_EVENT;

/* Call it once the groups are staged. A server has no index of Events, so they are listed only when
 * there is something to explain. If they cannot be, those last seen stay. */
void peer_events_observe(KubeClient *client, Staging *staging, const char *namespace);
