/* Calls to the API server that are not worth a long wait, since the next pass may be due. */
#pragma once

#include "kube/client.h"

typedef struct {
    KubeExchange exchange;
    KubeProgress progress;
    int64_t deadline_ms;
    Error error; /* if it failed */
} Courier;

/* Zero the courier first, and call kube_release on its exchange in the end. */
void courier_start(Courier *courier, KubeClient *client, KubeCall call);

/* Returns whether the call has ended. One that takes too long is broken off, and has failed. */
bool courier_poll(Courier *courier);

/* A short wait between polls. */
void courier_pause(KubeClient *client);
