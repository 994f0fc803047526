#include "telemetry/async_call.h"

#include "base/clock.h"

enum {
    PATIENCE_SECONDS = 5,
    PAUSE_MS = 1
};

void async_call_start(AsyncCall *sender, KubeClient *client, KubeCall call) {
    sender->exchange.client = client;
    sender->deadline_ms = clock_steady_ms(kube_clock(client)) + (int64_t)PATIENCE_SECONDS * 1000;
    sender->progress = kube_start(&sender->exchange, call, &sender->error);
}

bool async_call_poll(AsyncCall *sender) {
    if (sender->progress == KUBE_WAITING)
        sender->progress = kube_poll(&sender->exchange, &sender->error);
    if (sender->progress == KUBE_WAITING &&
        clock_steady_ms(kube_clock(sender->exchange.client)) > sender->deadline_ms) {
        error_set(&sender->error, ERROR_FAILED, "could not %s: no reply in %d s",
                  sender->exchange.call.action, PATIENCE_SECONDS);
        kube_release(&sender->exchange);
        sender->progress = KUBE_FAILED;
    }
    return sender->progress != KUBE_WAITING;
}

/* Not kube_wait, which may last for all of --request-timeout. */
void async_call_pause(KubeClient *client) {
    clock_sleep_ms(kube_clock(client), PAUSE_MS);
    kube_receive(client);
}
