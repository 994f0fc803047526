#include "telemetry/courier.h"

#include "base/clock.h"

enum {
    PATIENCE_SECONDS = 5,
    PAUSE_MS = 1
};

void courier_start(Courier *courier, KubeClient *client, KubeCall call) {
    courier->exchange.client = client;
    courier->deadline_ms = clock_steady_ms() + (int64_t)PATIENCE_SECONDS * 1000;
    courier->progress = kube_start(&courier->exchange, call, &courier->error);
}

bool courier_poll(Courier *courier) {
    if (courier->progress == KUBE_WAITING)
        courier->progress = kube_poll(&courier->exchange, &courier->error);
    if (courier->progress == KUBE_WAITING && clock_steady_ms() > courier->deadline_ms) {
        error_set(&courier->error, ERROR_FAILED, "could not %s: no reply in %d s",
                  courier->exchange.call.action, PATIENCE_SECONDS);
        kube_release(&courier->exchange);
        courier->progress = KUBE_FAILED;
    }
    return courier->progress != KUBE_WAITING;
}

/* Not kube_wait, which may last for all of --request-timeout. */
void courier_pause(KubeClient *client) {
    clock_sleep_ms(PAUSE_MS);
    kube_receive(client);
}
