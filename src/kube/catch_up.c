#include "kube/catch_up.h"

#include "kube/events.h"
#include "kube/watch.h"
#include <string.h>

enum {
    /* A server sends a bookmark 2 s before a watch ends, and none at all in a shorter one. */
    WATCH_SECONDS = 3,

    /* The goal may be a change in another namespace. A server counts an event that it has left out
     * as sent, so no bookmark follows. Such a watch gets one short try. */
    NAMESPACE_WATCH_SECONDS = 1,
};

static KubeProgress fall_back_to_list(KubeCatchUp *catch_up, const char *need_to_list) {
    catch_up->need_to_list = need_to_list;
    return KUBE_FAILED;
}

static KubeProgress ask(KubeCatchUp *catch_up, const char *query, Error *error) {
    const KubeFeed *feed = catch_up->feed;
    Arena *arena = &catch_up->arena;
    catch_up->exchange.client = feed->client;
    const KubeCall call = {
        "GET", arena_format(arena, "%s?%s", kube_path(arena, feed->target), query),
        kube_action(arena, "list", feed->target), .takes_protobuf = feed->takes_protobuf};
    return kube_start(&catch_up->exchange, call, error);
}

static KubeProgress watch(KubeCatchUp *catch_up, Error *error) {
    const KubeFeed *feed = catch_up->feed;
    int seconds = feed->target.namespace ? NAMESPACE_WATCH_SECONDS : WATCH_SECONDS;
    catch_up->stage = CATCH_UP_WATCHING;
    catch_up->watched_from = catch_up->version;
    return kube_start(&catch_up->exchange,
                      kube_watch_call(&catch_up->arena, feed, catch_up->version, seconds), error);
}

static const Field *no_fields(void *context, const json_t *object, const json_t *list) {
    static const Field NONE[] = {{0}};
    return list ? NONE : NULL;
}

static bool skip_object(void *context, json_t *object, const json_t *list, Error *error) {
    return true;
}

static bool note_version(void *context, const json_t *list, Error *error) {
    *(int64_t *)context = kube_version_of(list);
    return true;
}

static KubeProgress read_version(KubeCatchUp *catch_up, Error *error) {
    const Buffer *body = &catch_up->exchange.response.body;
    int64_t newest = 0;
    const ObjectSink sink = {&newest, skip_object, note_version, no_fields};
    if (!decode_bytes(buffer_text(body), body->length, &sink, error) || !newest)
        return fall_back_to_list(catch_up, "doubt");
    if (catch_up->stage == CATCH_UP_CHECKING)
        return newest >= catch_up->version ? KUBE_DONE : fall_back_to_list(catch_up, "rewound");
    catch_up->goal = newest;
    if (newest >= catch_up->version)
        return newest > catch_up->version ? watch(catch_up, error) : KUBE_DONE;

    /* A list has the version of all the storage, and a cache may stay at its kind's last change.
     * But this is also how storage looks after it is restored from a backup. */
    catch_up->stage = CATCH_UP_CHECKING;
    return ask(catch_up, "limit=1", error);
}

static KubeProgress apply_event(KubeCatchUp *catch_up, Event event, Error *error) {
    const KubeFeed *feed = catch_up->feed;
    if (event.type == EVENT_ERROR)
        return fall_back_to_list(
            catch_up, json_integer_at(event.object, "code") == HTTP_GONE ? "expired" : "doubt");
    int64_t version = kube_version_of(event.object);
    if (event.type != EVENT_BOOKMARK &&
        (version <= catch_up->version ||
         !feed->on_change(feed->context, event.object, event.type == EVENT_DELETION, error)))
        return fall_back_to_list(catch_up, "doubt");
    catch_up->version = MAX(catch_up->version, version);
    return catch_up->version >= catch_up->goal ? KUBE_DONE : KUBE_WAITING;
}

static KubeProgress apply_events(KubeCatchUp *catch_up, Error *error) {
    Buffer *body = &catch_up->exchange.response.body;
    Bytes rest = {buffer_text(body), body->length};
    KubeProgress progress = KUBE_WAITING;
    for (Event event; progress == KUBE_WAITING; json_decref(event.object)) {
        if (!events_take(&rest, catch_up->feed->fields, &event, error))
            return fall_back_to_list(catch_up, "doubt");
        if (event.type == EVENT_INCOMPLETE)
            break;
        progress = apply_event(catch_up, event, error);
    }
    buffer_drop_front(body, body->length - rest.length);
    return progress;
}

static KubeProgress follow_watch(KubeCatchUp *catch_up, Error *error) {
    const HttpResponse *response = &catch_up->exchange.response;
    KubeProgress progress =
        response->status == HTTP_OK ? apply_events(catch_up, error) : KUBE_WAITING;
    if (progress != KUBE_WAITING || kube_poll(&catch_up->exchange, error) == KUBE_WAITING)
        return progress;
    if (catch_up->version > catch_up->watched_from && !catch_up->feed->target.namespace)
        return watch(catch_up, error);
    return fall_back_to_list(catch_up, response->status == HTTP_GONE        ? "expired"
                                       : response->status == HTTP_FORBIDDEN ? "watch-forbidden"
                                                                            : "doubt");
}

/* While a server fills its cache it refuses a probe, and still serves a plain list from storage. */
static bool cache_is_unready(const HttpResponse *response) {
    return response->status == HTTP_TOO_MANY_REQUESTS &&
           strstr(buffer_text(&response->body), "storage is (re)initializing");
}

KubeProgress kube_catch_up_step(KubeCatchUp *catch_up, Error *error) {
    if (catch_up->stage == CATCH_UP_NEW) {
        catch_up->stage = CATCH_UP_PROBING;
        /* No object of these kinds can have this name. */
        return ask(catch_up, "resourceVersion=0&fieldSelector=metadata.name%3D-", error);
    }
    if (catch_up->stage == CATCH_UP_WATCHING)
        return follow_watch(catch_up, error);
    KubeProgress progress = kube_poll(&catch_up->exchange, error);
    if (progress == KUBE_FAILED && cache_is_unready(&catch_up->exchange.response))
        return fall_back_to_list(catch_up, "doubt");
    return progress == KUBE_DONE ? read_version(catch_up, error) : progress;
}

void kube_catch_up_free(KubeCatchUp *catch_up) {
    kube_release(&catch_up->exchange);
    arena_free(&catch_up->arena);
}
