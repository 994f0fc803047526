#include "kube/list.h"

#include "base/log.h"
#include "base/text.h"

enum {
    PAGE_SIZE = 500,
    MAX_RESTARTS = 3
};

typedef struct {
    const ListSink *sink;
    Arena arena;
    const char *token; /* where the next page starts; NULL before the first and after the last */
    bool page_was_whole;
    size_t objects;
} Listing;

static const Field *fields_for(void *context, const json_t *object, const json_t *list) {
    (void)object;
    return list ? ((Listing *)context)->sink->fields : NULL;
}

static bool on_object(void *context, json_t *object, const json_t *list, Error *error) {
    Listing *listing = context;
    if (!list)
        return error_failed(error, "the reply is not a list");
    listing->objects++;
    return listing->sink->on_object(listing->sink->context, object, error);
}

static bool on_list(void *context, const json_t *list, Error *error) {
    Listing *listing = context;
    const char *token = text_or(json_text_at(list, "metadata", "continue"), NULL);
    if (token && text_equal(token, listing->token))
        return error_failed(error, "the server sent the same page again");
    listing->token = arena_copy(&listing->arena, token);
    listing->page_was_whole = true;
    return true;
}

static const char *parameter(Arena *arena, const char *name, const char *value) {
    return value ? arena_format(arena, "&%s=%s", name, http_escape(arena, value)) : "";
}

static bool read_page(KubeClient *client, KubeTarget target, const char *field_selector,
                      Listing *listing, Error *error) {
    Arena *arena = &listing->arena;
    const KubeCall call = {
        .method = "GET",
        .path = arena_format(arena, "%s?limit=%d%s%s", kube_path(arena, target), PAGE_SIZE,
                             parameter(arena, "fieldSelector", field_selector),
                             parameter(arena, "continue", listing->token)),
        .action = kube_action(arena, "list", target),
    };
    if (!kube_call(client, &call, error))
        return false;
    const Buffer *body = &kube_last_response(client)->body;
    const ObjectSink sink = {listing, on_object, on_list, fields_for};
    listing->page_was_whole = false;
    if (!decode_bytes(buffer_text(body), body->length, &sink, error))
        return error_failed(error, "could not %s: %s", call.action, error->message);
    return listing->page_was_whole ||
           error_failed(error, "could not %s: the reply is empty", call.action);
}

bool kube_list(KubeClient *client, KubeTarget target, const char *field_selector,
               const ListSink *sink, Error *error) {
    Listing listing = {.sink = sink};
    bool ok = false;
    for (int restarts = 0; !ok;) {
        if (read_page(client, target, field_selector, &listing, error)) {
            ok = !listing.token;
            if (!ok)
                log_progress("Listing %s: %zu so far", target.plural, listing.objects);
        } else if (kube_last_status(client) == HTTP_GONE && restarts++ < MAX_RESTARTS) {
            sink->on_restart(sink->context);
            listing.token = NULL;
            listing.objects = 0;
        } else {
            break;
        }
    }
    log_progress_end();
    arena_free(&listing.arena);
    return ok;
}
