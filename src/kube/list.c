#include "kube/list.h"

#include "base/log.h"
#include "base/text.h"

enum {
    LEAST_PAGE_OBJECTS = 500,
    PAGE_GROWTH_DIVISOR = 8,
    MOST_PAGE_BYTES = 16 << 20,
    OBJECTS_BETWEEN_RECEIVES = 64,
    MAX_RESTARTS = 3
};

/* For each page the server's cache walks all the rest of the list, so pages of a fixed size would
 * take it quadratic time. They grow with the list, as far as memory allows. */
static size_t page_size(const KubeList *list) {
    size_t by_memory = list->objects * MOST_PAGE_BYTES / MAX(list->bytes, 1);
    return MAX(LEAST_PAGE_OBJECTS, MIN(list->objects / PAGE_GROWTH_DIVISOR, by_memory));
}

static KubeProgress ask_for_page(KubeList *list, const char *token, Error *error) {
    const KubeFeed *feed = list->feed;
    Arena *arena = &list->arena;
    list->token = arena_copy(arena, token);
    list->exchange.client = feed->client;
    const KubeCall call = {
        .method = "GET",
        .path =
            arena_format(arena, "%s?limit=%zu%s%s", kube_path(arena, feed->target), page_size(list),
                         kube_parameter(arena, "fieldSelector", feed->field_selector),
                         kube_parameter(arena, "continue", token)),
        .action = kube_action(arena, "list", feed->target),
        .takes_protobuf = feed->takes_protobuf,
    };
    return kube_start(&list->exchange, call, error);
}

/* The token comes before the items, except in a list of custom resources. */
static bool follow_token(KubeList *list, const json_t *page, Error *error) {
    const char *token = json_text_at(page, "metadata", "continue");
    if (list->has_next_page || text_is_empty(token))
        return true;
    if (text_equal(token, list->token))
        return error_failed(error, "the server sent the same page again");
    list->has_next_page = true;
    return ask_for_page(list, token, error) == KUBE_WAITING;
}

static const Field *fields_for(void *context, const json_t *object, const json_t *page) {
    return page ? ((KubeList *)context)->feed->fields : NULL;
}

static bool on_object(void *context, json_t *object, const json_t *page, Error *error) {
    KubeList *list = context;
    if (!page)
        return error_failed(error, "the reply is not a list");
    /* The next page is more than a socket holds, so the server would stall until this one ends. */
    if (++list->objects % OBJECTS_BETWEEN_RECEIVES == 0)
        kube_receive(list->feed->client);
    return follow_token(list, page, error) &&
           list->feed->on_listed(list->feed->context, object, error);
}

static bool on_page(void *context, const json_t *page, Error *error) {
    KubeList *list = context;
    list->page_was_whole = true;
    list->version = kube_version_of(page);
    return follow_token(list, page, error);
}

static KubeProgress read_page(KubeList *list, Error *error) {
    Buffer page = list->exchange.response.body;
    list->exchange.response.body = (Buffer){0};
    list->bytes += page.length;
    list->has_next_page = list->page_was_whole = false;
    const ObjectSink sink = {list, on_object, on_page, fields_for};
    bool ok = decode_bytes(buffer_text(&page), page.length, &sink, error) &&
              (list->page_was_whole || error_failed(error, "the reply is empty"));
    buffer_free(&page);
    if (!ok) {
        error_set(error, ERROR_FAILED, "could not %s: %s", list->exchange.call.action,
                  error->message);
        return KUBE_FAILED;
    }
    if (list->has_next_page)
        log_progress("Listing %s: %zu so far", list->feed->target.plural, list->objects);
    return list->has_next_page ? KUBE_WAITING : KUBE_DONE;
}

KubeProgress kube_list_step(KubeList *list, Error *error) {
    if (!list->has_started) {
        list->has_started = true;
        return ask_for_page(list, NULL, error);
    }
    KubeProgress progress = kube_poll(&list->exchange, error);
    if (progress == KUBE_FAILED && list->exchange.response.status == HTTP_GONE &&
        list->restarts++ < MAX_RESTARTS) {
        list->feed->on_restart(list->feed->context);
        list->objects = list->bytes = 0;
        return ask_for_page(list, NULL, error);
    }
    return progress == KUBE_DONE ? read_page(list, error) : progress;
}

void kube_list_free(KubeList *list) {
    kube_release(&list->exchange);
    arena_free(&list->arena);
}

bool kube_list(const KubeFeed *feed, Error *error) {
    KubeList list = {feed};
    KubeProgress progress;
    while ((progress = kube_list_step(&list, error)) == KUBE_WAITING)
        kube_wait(feed->client);
    kube_list_free(&list);
    return progress == KUBE_DONE;
}
