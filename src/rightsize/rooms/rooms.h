/* The room for one more pod on each node, and on a new node of each group. Which of them a pod may
 * use is for src/fit to say. */
#pragma once

#include "rightsize/objects.h"
#include "rightsize/pod.h"

typedef struct Rooms Rooms;

/* Nodes, DaemonSets and volumes come from `source`. Groups, and the pods on each node, are known
 * only to a pass, and come from `db`. It is NULL if there has been none. Errors stick to it. */
Rooms *rooms_load(ObjectSource source, Db *db);
void rooms_free(Rooms *rooms); /* takes NULL */

bool rooms_are_known(const Rooms *rooms);

typedef struct {
    const char *place; /* such as "the node a-0"; NULL if the pod may use none that is known */
    int64_t amounts[RESOURCES];
} Room;

/* The most that each of so many such pods can have, up to what this one is sized at. */
Room rooms_find(const Rooms *rooms, Arena *arena, const SizedPod *pod, int64_t replicas);
