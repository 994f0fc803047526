/* Consistent lists, read a page at a time. */
#pragma once

#include "kube/client.h"

typedef struct {
    void *context;
    const Field *fields;
    bool (*on_object)(void *context, json_t *object, Error *error);

    /* The list expired half way. Forget its objects: they are about to come again. */
    void (*on_restart)(void *context);
} ListSink;

/* `field_selector` may be NULL. */
bool kube_list(KubeClient *client, KubeTarget target, const char *field_selector,
               const ListSink *sink, Error *error);
