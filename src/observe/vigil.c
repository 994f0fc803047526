#include "observe/vigil.h"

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
    Db *known;
    int64_t end_ms, last_moment_ms; /* the second is 0 until a pod has called */
} Wait;

static Post *find_post(const Vigil *vigil, int64_t address) {
    FOR_EACH (Post, post, vigil->posts)
        if (post->address == address)
            return post;
    return NULL;
}

KubeWatch *vigil_find(const Vigil *vigil, int64_t address) {
    const Post *post = find_post(vigil, address);
    return post ? post->watch : NULL;
}

void vigil_watch(Vigil *vigil, int64_t address, const KubeFeed *feed, int64_t version) {
    if (!find_post(vigil, address))
        LIST_PUSH(&vigil->arena, vigil->posts,
                  (Post){address, NULL, feed->fields == KIND_POD.fields});
    Post *post = find_post(vigil, address);
    post->is_wanted = true;
    if (post->watch && kube_watch_is_open(post->watch)) {
        kube_watch_skip_to(post->watch, version);
        return;
    }
    kube_watch_close(post->watch);
    post->watch = version ? kube_watch_open(feed, version) : NULL;
}

void vigil_drop_the_rest(Vigil *vigil) {
    size_t kept = 0;
    FOR_EACH (const Post, post, vigil->posts) {
        if (post->is_wanted && post->watch)
            vigil->posts.items[kept++] = (Post){post->address, post->watch, post->is_of_pods};
        else
            kube_watch_close(post->watch);
    }
    vigil->posts.count = kept;
}

void vigil_clear(Vigil *vigil) {
    vigil_drop_the_rest(vigil);
    arena_free(&vigil->arena);
    *vigil = (Vigil){0};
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
    int64_t now_ms = clock_steady_ms();
    if (!wait->last_moment_ms)
        wait->last_moment_ms = MIN(wait->end_ms, now_ms + LONGEST_GATHERING_MS);
    wait->end_ms = MIN(wait->last_moment_ms, now_ms + LULL_MS);
}

/* Only a pass opens a watch again, and without that of pods nothing would wake the loop. */
static void listen_at(const Post *post, Wait *wait) {
    bool wakes = post->is_of_pods && wait->known, was_level = kube_watch_is_level(post->watch);
    kube_watch_listen(post->watch, wakes ? on_pod : NULL, wait);
    if (kube_watch_is_full(post->watch) || (wakes && was_level && !kube_watch_is_open(post->watch)))
        wait->end_ms = wait->last_moment_ms = clock_steady_ms();
}

void vigil_wait(Vigil *vigil, KubeClient *client, Db *known, int64_t end_ms) {
    Wait wait = {known, end_ms};
    do {
        FOR_EACH (const Post, post, vigil->posts)
            listen_at(post, &wait);
        /* A watch that the server has accepted is no news, and is noted at the next turn. */
        kube_wait_until(client, MIN(wait.end_ms, clock_steady_ms() + STOP_POLL_MS));
    } while (clock_steady_ms() < wait.end_ms && !stop_is_due());
}
