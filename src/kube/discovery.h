/* Asks a server which version and plural a kind has. Each answer is fetched once. */
#pragma once

#include "kube/client.h"

/* Set `client` and zero the rest. */
typedef struct {
    KubeClient *client;
    json_t *replies; /* by path; null where the server has no such group or version */
} Discovery;

/* Sets the version and plural of `target`, borrowed until discovery_free. The plural is NULL if
 * the kind is not served. Without `version`, the preferred one that serves the kind is taken. */
bool discovery_find(Discovery *discovery, const char *api_group, const char *version,
                    const char *kind, KubeTarget *target, Error *error);

void discovery_free(Discovery *discovery);
