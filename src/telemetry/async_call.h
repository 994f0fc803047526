/* Calls to the API server that are not worth a long wait, since the next pass may be due. */
#pragma once

#include "kube/client.h"

typedef struct {
    KubeExchange exchange;
    KubeProgress progress;
    int64_t deadline_ms;
    Error error; /* if it failed */
} AsyncCall;

/* Zero the AsyncCall first, and call kube_release on its exchange in the end. */
void async_call_start(AsyncCall *sender, KubeClient *client, KubeCall call);

/* Returns whether the call has ended. One that takes too long is cancelled, and has failed. */
bool async_call_poll(AsyncCall *sender);

/* A short wait between polls. */
void async_call_pause(KubeClient *client);
