/* The cluster's copy of the pauses: a ConfigMap, which outlives the database. */
#pragma once

#include "kube/client.h"
#include "store/db.h"

/* Set the client and the namespace, and free the arena. The rest is as it was last read. */
typedef struct {
    Arena arena;
    KubeClient *client;
    const char *namespace;
    const char *pauses;  /* JSON, by ID */
    const char *version; /* of the ConfigMap; NULL if there is none */
} PauseMap;

bool pause_map_read(PauseMap *copy, Error *error);

/* Adds the database's pauses, and drops those that it has ended or that have expired. */
bool pause_map_update(Db *db, PauseMap *copy, int64_t now, Error *error);

/* For a live pass. It sends nothing if the copy that the pass observed is up to date. */
void pause_map_update_if_stale(Db *db, KubeClient *client, const char *namespace);
