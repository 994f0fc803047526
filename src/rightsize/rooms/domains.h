/* Pod affinity, spread, host ports and volumes that are yet to be bound send a pod to some domain,
 * such as a zone or a node. Which one depends on other pods, and is not known at admission. */
#pragma once

#include "rightsize/rooms/places.h"

typedef struct {
    const Symbol *key; /* NULL if no node has such a label */
    bool is_required;  /* a node without the label will not do */
    bool takes_any_new_node;
} Topology;
typedef LIST(Topology) Topologies;

/* From a pod's spec as it is stored. */
Topologies topologies_of_pod(const Rooms *rooms, Arena *arena, const json_t *spec,
                             bool has_unknown_volume);

bool place_has_topologies(const Place *place, Topologies topologies);

/* Whether so many pods, if they may go to `place`, may also go to `other`. */
bool place_stands_in(const Place *other, const Place *place, Topologies topologies,
                     int64_t replicas);
