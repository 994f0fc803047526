/* Reads one cluster or user of a kubeconfig. Only the entries in use are checked. */
#pragma once

#include "decode/decode.h"
#include "kube/access.h"

typedef struct {
    Arena *arena;     /* holds everything that is read */
    const char *path; /* of the file; relative paths start from its folder */
    json_t *body;
} KubeconfigEntry;

bool kubeconfig_read_cluster(const KubeconfigEntry *cluster, HttpServer *server, Error *error);

/* The cluster must have been read into `access` first. */
bool kubeconfig_read_user(const KubeconfigEntry *user, const KubeconfigEntry *cluster,
                          ClusterAccess *access, Error *error);

bool kubeconfig_read_file(Arena *arena, const char *path, const char **content, Error *error);
