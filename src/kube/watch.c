#include "kube/watch.h"

#include <inttypes.h>

#include "base/clock.h"
#include "kube/events.h"

enum {
    /* The server ends it on time, or the timeout does, so a dead stream is soon noticed. */
    WATCH_SECONDS = 60,
    SYNC_MS = 1000,
    MOST_KEPT = 10000
};

struct KubeWatch {
    Arena arena, call_arena;
    KubeFeed feed;
    KubeExchange exchange;
    bool has_ended;
    int64_t opened_ms, streaming_ms; /* the second is 0 until the server has answered */

    int64_t version; /* of the last change that was kept or skipped */
    LIST(Event) changes;
};

KubeCall kube_watch_call(Arena *arena, const KubeFeed *feed, int64_t version, int seconds) {
    return (KubeCall){
        "GET",
        arena_format(
            arena,
            "%s?watch=true&allowWatchBookmarks=true&timeoutSeconds=%d&resourceVersion=%" PRId64,
            kube_path(arena, feed->target), seconds, version),
        kube_action(arena, "watch", feed->target), .takes_protobuf = feed->takes_protobuf,
        .is_stream = true};
}

static void start(KubeWatch *watch) {
    arena_free(&watch->call_arena);
    KubeCall call =
        kube_watch_call(&watch->call_arena, &watch->feed, watch->version, WATCH_SECONDS);
    call.extra_seconds = WATCH_SECONDS;
    watch->opened_ms = clock_steady_ms(kube_clock(watch->feed.client));
    watch->streaming_ms = 0;
    watch->has_ended = kube_start(&watch->exchange, call, &(Error){0}) != KUBE_WAITING;
}

KubeWatch *kube_watch_open(const KubeFeed *feed, int64_t version) {
    KubeWatch *watch = memory_zeroed(sizeof *watch);
    Arena *arena = &watch->arena;
    const KubeTarget target = {arena_copy(arena, feed->target.api_version),
                               arena_copy(arena, feed->target.plural),
                               arena_copy(arena, feed->target.namespace)};
    watch->feed = (KubeFeed){feed->client, target, NULL, feed->fields, feed->takes_protobuf};
    watch->exchange.client = feed->client;
    watch->version = version;
    start(watch);
    return watch;
}

void kube_watch_skip_to(KubeWatch *watch, int64_t version) {
    size_t kept = 0;
    FOR_EACH (Event, change, watch->changes) {
        if (kube_version_of(change->object) > version)
            watch->changes.items[kept++] = *change;
        else
            json_decref(change->object);
    }
    watch->changes.count = kept;
    watch->version = MAX(watch->version, version);
}

void kube_watch_close(KubeWatch *watch) {
    if (!watch)
        return;
    kube_watch_skip_to(watch, INT64_MAX);
    kube_release(&watch->exchange);
    arena_free(&watch->call_arena);
    arena_free(&watch->arena);
    free(watch);
}

static void keep(KubeWatch *watch, Event event, void (*on_change)(void *, const json_t *),
                 void *context) {
    int64_t version = kube_version_of(event.object);
    watch->has_ended = event.type == EVENT_ERROR || !version;
    if (watch->has_ended || version <= watch->version)
        return;
    watch->version = version;
    if (event.type == EVENT_BOOKMARK)
        return;
    LIST_PUSH(&watch->arena, watch->changes, (Event){event.type, json_incref(event.object)});
    if (on_change && event.type == EVENT_CHANGE)
        on_change(context, event.object);
}

/* A watch that ends early is not resumed: the server may have been restored from a backup. */
static void resume_if_timed_out(KubeWatch *watch) {
    KubeProgress progress = kube_poll(&watch->exchange, &(Error){0});
    if (progress == KUBE_DONE && clock_steady_ms(kube_clock(watch->feed.client)) >=
                                     watch->opened_ms + 1000L * (WATCH_SECONDS - 1))
        start(watch);
    else
        watch->has_ended = progress != KUBE_WAITING;
}

void kube_watch_listen(KubeWatch *watch, void (*on_change)(void *context, const json_t *object),
                       void *context) {
    Buffer *body = &watch->exchange.response.body;
    Bytes rest = {buffer_text(body), body->length};
    for (Event event; !watch->has_ended && watch->exchange.response.status == HTTP_OK;
         json_decref(event.object)) {
        watch->has_ended = !events_take(&rest, watch->feed.fields, &event, &(Error){0});
        if (watch->has_ended || event.type == EVENT_INCOMPLETE)
            break;
        keep(watch, event, on_change, context);
    }
    buffer_drop_front(body, body->length - rest.length);
    if (!watch->has_ended)
        resume_if_timed_out(watch);
    if (watch->has_ended)
        kube_release(&watch->exchange);
    else if (!watch->streaming_ms && http_is_streaming(watch->exchange.transfer))
        watch->streaming_ms = clock_steady_ms(kube_clock(watch->feed.client));
}

bool kube_watch_is_open(const KubeWatch *watch) {
    return !watch->has_ended;
}

bool kube_watch_is_level(const KubeWatch *watch) {
    return !watch->has_ended && watch->streaming_ms &&
           clock_steady_ms(kube_clock(watch->feed.client)) >= watch->streaming_ms + SYNC_MS;
}

bool kube_watch_is_full(const KubeWatch *watch) {
    return watch->changes.count >= MOST_KEPT;
}

bool kube_watch_deliver(KubeWatch *watch, const KubeFeed *feed, int64_t *version, Error *error) {
    bool ok = true;
    kube_watch_skip_to(watch, *version);
    FOR_EACH (const Event, change, watch->changes)
        ok = ok &&
             feed->on_change(feed->context, change->object, change->type == EVENT_DELETION, error);
    *version = watch->version;
    kube_watch_skip_to(watch, *version);
    return ok;
}
