#include "observe/watch_set.h"

#include "base/clock.h"
#include "base/stop.h"
#include "observe/workload.h"
#include "sql.h"

/* The scheduler refuses the pods of a burst one by one, and they pack better together. So the pass
 * waits for a lull, but not for long. */
enum {
    LULL_MS = 50,
    LONGEST_GATHERING_MS = 250
};

typedef struct {
    const Clock *clock;
    Db *known;
    int64_t end_ms, last_moment_ms; /* the second is 0 until a pod has called */
} Wait;

static HeldWatch *find_post(const WatchSet *watches, int64_t address) {
    FOR_EACH (HeldWatch, held, watches->held)
        if (held->address == address)
            return held;
    return NULL;
}

KubeWatch *watch_set_find(const WatchSet *watches, int64_t address) {
    const HeldWatch *held = find_post(watches, address);
    return held ? held->watch : NULL;
}

void watch_set_watch(WatchSet *watches, int64_t address, const KubeFeed *feed, int64_t version) {
    if (!find_post(watches, address))
        LIST_PUSH(&watches->arena, watches->held,
                  (HeldWatch){address, NULL, feed->fields == KIND_POD.fields});
    HeldWatch *held = find_post(watches, address);
    held->is_wanted = true;
    if (held->watch && kube_watch_is_open(held->watch)) {
        kube_watch_skip_to(held->watch, version);
        return;
    }
    kube_watch_close(held->watch);
    held->watch = version ? kube_watch_open(feed, version) : NULL;
}

void watch_set_drop_the_rest(WatchSet *watches) {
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
    watch_set_drop_the_rest(watches);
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
    if (!wait->last_moment_ms)
        wait->last_moment_ms = MIN(wait->end_ms, now_ms + LONGEST_GATHERING_MS);
    wait->end_ms = MIN(wait->last_moment_ms, now_ms + LULL_MS);
}

/* Only a pass opens a watch again, and without that of pods nothing would wake the loop. */
static void listen_at(const HeldWatch *held, Wait *wait) {
    bool wakes = held->is_of_pods && wait->known, was_level = kube_watch_is_level(held->watch);
    kube_watch_listen(held->watch, wakes ? on_pod : NULL, wait);
    if (kube_watch_is_full(held->watch) || (wakes && was_level && !kube_watch_is_open(held->watch)))
        wait->end_ms = wait->last_moment_ms = clock_steady_ms(wait->clock);
}

void watch_set_wait(WatchSet *watches, KubeClient *client, Db *known, int64_t end_ms) {
    const Clock *clock = kube_clock(client);
    Wait wait = {clock, known, end_ms};
    do {
        FOR_EACH (const HeldWatch, held, watches->held)
            listen_at(held, &wait);
        /* A watch that the server has accepted is no news, and is noted at the next turn. */
        kube_wait_until(client, MIN(wait.end_ms, clock_steady_ms(clock) + STOP_POLL_MS));
    } while (clock_steady_ms(clock) < wait.end_ms && !stop_is_due());
}
