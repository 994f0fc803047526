#include "provider/gce/compute.h"

#include <string.h>

#include "base/text.h"
#include "provider/gce/errors.h"

enum {
    CALLS_AT_ONCE = 16,
    MAX_PAGES = 1000
};

/* One call in flight. */
typedef struct {
    Call *call;
    Arena arena;
    HttpTransfer *transfer; /* NULL once the call has its result */
    HttpResponse response;
    const char *token, *page_token;
    int pages;
    bool has_renewed_token; /* for this page */
} Slot;

typedef struct {
    const Compute *compute;
    Error token_error; /* once there is one, the calls that are left do not ask again */
} Batch;

static void fail(Call *call) {
    json_decref(call->reply);
    call->reply = NULL;
}

static const char *find_token(Batch *batch, Call *call) {
    if (call->is_write && !kube_permits_write(batch->compute->workload, &call->error))
        return NULL;
    const char *token = batch->token_error.kind
                            ? NULL
                            : credentials_token(batch->compute->credentials, &batch->token_error);
    if (!token)
        call->error = batch->token_error;
    return token;
}

static void send_page(Batch *batch, Slot *slot) {
    Arena *arena = &slot->arena;
    Call *call = slot->call;
    slot->token = arena_copy(arena, find_token(batch, call));
    if (!slot->token) {
        fail(call);
        return;
    }
    HttpRequest request = {call->method, call->path, .body = call->body, .is_repeatable = true,
                           .is_throttled = errors_is_throttled};
    if (slot->page_token)
        request.path =
            arena_format(arena, "%s%cpageToken=%s", call->path, strchr(call->path, '?') ? '&' : '?',
                         http_escape(arena, slot->page_token));
    /* Google refuses a POST that has no Content-Length. */
    if (!request.body && text_equal(call->method, "POST"))
        request.body = "";
    LIST_PUSH(arena, request.headers, "Accept: application/json");
    LIST_PUSH(arena, request.headers, arena_format(arena, "Authorization: Bearer %s", slot->token));
    if (request.body)
        LIST_PUSH(arena, request.headers, "Content-Type: application/json");
    slot->transfer = http_start(batch->compute->http, &request, &slot->response);
}

static bool take_page(Slot *slot, json_t *page) {
    Call *call = slot->call;
    if (!json_is_object(page))
        return error_failed(&call->error, "the reply is not a JSON object");
    if (!call->items) {
        call->reply = json_incref(page);
        return true;
    }
    json_t *items = json_at(page, call->items);
    if (!call->reply)
        call->reply = json_array();
    if (items && json_array_extend(call->reply, items) != 0)
        return error_failed(&call->error, "the reply's %s is not a list", call->items);
    slot->page_token = arena_copy(&slot->arena, text_or(json_text_at(page, "nextPageToken"), NULL));
    slot->has_renewed_token = false;
    return ++slot->pages < MAX_PAGES ||
           error_failed(&call->error, "the list did not end within %d pages", MAX_PAGES);
}

static void receive_page(Batch *batch, Slot *slot) {
    Call *call = slot->call;
    bool ok = http_was_answered(slot->transfer, &call->error) &&
              errors_check_reply(&slot->response, &call->error);
    http_release(slot->transfer);
    slot->transfer = NULL;
    call->status = slot->response.status;
    call->was_in_doubt |= slot->response.was_in_doubt;
    if (call->status == HTTP_UNAUTHORIZED && !slot->has_renewed_token) {
        slot->has_renewed_token = true;
        credentials_reject(batch->compute->credentials, slot->token);
        send_page(batch, slot);
        return;
    }
    json_t *page = ok ? json_loads(buffer_text(&slot->response.body), 0, NULL) : NULL;
    if (!ok || !take_page(slot, page)) {
        call->was_in_doubt |= ok;
        fail(call);
    } else if (slot->page_token) {
        send_page(batch, slot);
    }
    json_decref(page);
}

static void clear_slot(Slot *slot) {
    arena_free(&slot->arena);
    buffer_free(&slot->response.body);
    *slot = (Slot){0};
}

void compute_run_all(const Compute *compute, Call *calls, size_t count) {
    Batch batch = {compute};
    Slot slots[CALLS_AT_ONCE] = {0};
    size_t started = 0;
    for (bool is_busy = true; is_busy;) {
        is_busy = false;
        for (Slot *slot = slots; slot < slots + CALLS_AT_ONCE; slot++) {
            if (slot->transfer && http_has_ended(slot->transfer))
                receive_page(&batch, slot);
            while (!slot->transfer && started < count) {
                clear_slot(slot);
                slot->call = &calls[started++];
                send_page(&batch, slot);
            }
            is_busy |= slot->transfer != NULL;
        }
        if (is_busy)
            http_wait(compute->http);
    }
    for (size_t i = 0; i < CALLS_AT_ONCE; i++)
        clear_slot(&slots[i]);
}

bool compute_run(const Compute *compute, Call *call) {
    compute_run_all(compute, call, 1);
    return call->reply != NULL;
}
