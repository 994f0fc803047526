#include "observe/watch_set.h"

#include "base/clock.h"
#include "base/stop.h"
#include "observe/workload.h"
#include "sql.h"

/* The scheduler marks the pods of a burst unschedulable one by one, and they pack better together.
 * So the pass waits until none has come for a while, up to a limit. */
enum {
    BATCH_IDLE_MS = 50,
    BATCH_MAX_MS = 250
};

typedef struct {
    const Clock *clock;
    Db *known;
    int64_t end_ms, batch_deadline_ms; /* the second is 0 until a pod has turned unschedulable */
} Wait;

static HeldWatch *find_held(const WatchSet *watches, int64_t address) {
    FOR_EACH (HeldWatch, held, watches->held)
        if (held->address == address)
            return held;
    return NULL;
}

KubeWatch *watch_set_find(const WatchSet *watches, int64_t address) {
    const HeldWatch *held = find_held(watches, address);
    return held ? held->watch : NULL;
}

void watch_set_watch(WatchSet *watches, int64_t address, const KubeFeed *feed, int64_t version) {
    if (!find_held(watches, address))
        LIST_PUSH(&watches->arena, watches->held,
                  (HeldWatch){address, NULL, feed->fields == KIND_POD.fields});
    HeldWatch *held = find_held(watches, address);
    held->is_wanted = true;
    if (held->watch && kube_watch_is_open(held->watch)) {
        kube_watch_skip_to(held->watch, version);
        return;
    }
    kube_watch_close(held->watch);
    held->watch = version ? kube_watch_open(feed, version) : NULL;
}

void watch_set_close_unwanted(WatchSet *watches) {
    size_t kept = 0;
    FOR_EACH (const HeldWatch, held, watches->held) {
        if (held->is_wanted && held->watch)
            watches->held.items[kept++] = (HeldWatch){held->address, held->watch, held->is_of_pods};
        else
            kube_watch_close(held->watch);
    }
    watches->held.count = kept;
}

void watch_set_clear(WatchSet *watches) {
    watch_set_close_unwanted(watches);
    arena_free(&watches->arena);
    *watches = (WatchSet){0};
}

static void on_pod(void *context, const json_t *pod) {
    Wait *wait = context;
    const json_t *metadata = json_at(pod, "metadata");
    if (!pod_is_unschedulable(pod) ||
        db_integer(wait->known, SQL_POD_IS_KNOWN_UNSCHEDULABLE,
                   BIND_TEXT(":namespace", json_text_at(metadata, "namespace")),
                   BIND_TEXT(":name", json_text_at(metadata, "name")),
                   BIND_TEXT(":uid", json_text_at(metadata, "uid"))))
        return;
    int64_t now_ms = clock_steady_ms(wait->clock);
    if (!wait->batch_deadline_ms)
        wait->batch_deadline_ms = MIN(wait->end_ms, now_ms + BATCH_MAX_MS);
    wait->end_ms = MIN(wait->batch_deadline_ms, now_ms + BATCH_IDLE_MS);
}

/* Only a pass opens a watch again, and without that of pods nothing would wake the loop. */
static void poll_watch(const HeldWatch *held, Wait *wait) {
    bool wakes = held->is_of_pods && wait->known, was_synced = kube_watch_is_level(held->watch);
    kube_watch_listen(held->watch, wakes ? on_pod : NULL, wait);
    if (kube_watch_is_full(held->watch) ||
        (wakes && was_synced && !kube_watch_is_open(held->watch)))
        wait->end_ms = wait->batch_deadline_ms = clock_steady_ms(wait->clock);
}

void watch_set_wait(WatchSet *watches, KubeClient *client, Db *known, int64_t end_ms) {
    const Clock *clock = kube_clock(client);
    Wait wait = {clock, known, end_ms};
    do {
        FOR_EACH (const HeldWatch, held, watches->held)
            poll_watch(held, &wait);
        /* The server's acceptance of a watch does not end this wait. The next poll picks it up. */
        kube_wait_until(client, MIN(wait.end_ms, clock_steady_ms(clock) + STOP_POLL_MS));
    } while (clock_steady_ms(clock) < wait.end_ms && !stop_is_due());
}
