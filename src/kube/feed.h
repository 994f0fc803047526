/* The objects of one kind on a server, and where they go as they are read. */
#pragma once

#include "kube/client.h"

typedef struct {
    KubeClient *client;
    KubeTarget target;
    const char *field_selector; /* for lists; may be NULL */
    const Field *fields;
    bool takes_protobuf;

    void *context;
    bool (*on_listed)(void *context, json_t *object, Error *error);

    /* The list expired half way. Forget its objects: they are about to come again. */
    void (*on_restart)(void *context);

    /* Only for a catch-up. */
    bool (*on_change)(void *context, json_t *object, bool is_deleted, Error *error);
} KubeFeed;
