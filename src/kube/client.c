#include "kube/client.h"

#include "base/clock.h"
#include "base/text.h"
#include "http/excerpt.h"
#include "kube/kubeconfig_entry.h"
#include "kube/rbac.h"

struct KubeClient {
    const Platform *platform;
    const ClusterAccess *access;
    bool read_only;
    HttpLimits limits;
    KubeClient *sibling; /* whose gate it shares, or NULL */
    WriteGate gate;
    Http *http;
    KubeExchange last; /* of the calls that are waited for */

    Arena credential_arena;
    Credential credential;
    bool has_credential;
    int credential_number;
};

static bool fetch_credential(KubeClient *client, Error *error) {
    const ClusterAccess *access = client->access;
    Arena *arena = &client->credential_arena;
    Credential *credential = &client->credential;
    arena_free(arena);
    client->credential_number++;
    *credential = access->credential;
    if (access->plugin.command && !exec_plugin_run(&access->plugin, arena, credential, error))
        return false;
    if (access->token_file &&
        !kubeconfig_read_file(arena, access->token_file, &credential->token, error))
        return error_wrap(error, "token file");
    if (credential->token) {
        credential->token = text_trim(arena, credential->token);
        if (!*credential->token || text_has_control_characters(credential->token))
            return error_input(error, "the token%s%s should be one line of text",
                               access->token_file ? " in " : "", text_or(access->token_file, ""));
    }
    http_use_client_certificate(client->http, credential->certificate_pem, credential->key_pem);
    return true;
}

/* The kubelet replaces a pod's token long before the server would refuse the old one, and a cluster
 * may raise an alarm over each stale one that it sees. A file that is empty, as while it is
 * rewritten, has no new token. */
static bool has_new_token(const KubeClient *client) {
    Arena scratch = {0};
    const char *path = client->access->token_file, *text;
    const char *token = path && kubeconfig_read_file(&scratch, path, &text, &(Error){0})
                            ? text_trim(&scratch, text)
                            : "";
    bool is_new = *token && !text_equal(token, client->credential.token);
    arena_free(&scratch);
    return is_new;
}

static bool ensure_credential(KubeClient *client, Error *error) {
    int64_t expires_at = client->credential.expires_at;
    if (!client->has_credential || (expires_at && expires_at <= clock_now(kube_clock(client))) ||
        has_new_token(client))
        client->has_credential = fetch_credential(client, error);
    return client->has_credential || error_wrap(error, "%s", client->access->origin);
}

static KubeClient *open_client(KubeClient settings, Error *error) {
    const ClusterAccess *access = settings.access;
    Http *sibling = settings.sibling ? settings.sibling->http : NULL;
    KubeClient *client = memory_zeroed(sizeof *client);
    *client = settings;
    client->last.client = client;
    client->http = http_open(settings.platform, &access->server, settings.limits, sibling, error);
    if (!client->http)
        error_prepend(error, "%s", access->origin);
    /* A plugin is not run until the first call: it may be slow, and its failure is worth recording.
     */
    else if (access->plugin.command || ensure_credential(client, error))
        return client;
    kube_close(client);
    return NULL;
}

KubeClient *kube_open(const Platform *platform, const ClusterAccess *access, HttpLimits limits,
                      bool read_only, Error *error) {
    return open_client((KubeClient){platform, access, read_only, limits}, error);
}

KubeClient *kube_open_beside(KubeClient *sibling, const ClusterAccess *access, Error *error) {
    return open_client(
        (KubeClient){sibling->platform, access, sibling->read_only, sibling->limits, sibling},
        error);
}

KubeClient *kube_open_apart(const KubeClient *model, HttpLimits limits, Error *error) {
    return kube_open(model->platform, model->access, limits, model->read_only, error);
}

void kube_close(KubeClient *client) {
    if (!client)
        return;
    kube_release(&client->last);
    http_close(client->http);
    arena_free(&client->credential_arena);
    free(client);
}

const char *kube_server_url(const KubeClient *client) {
    return http_base_url(client->http);
}

HttpLimits kube_limits(const KubeClient *client) {
    return client->limits;
}

const Platform *kube_platform(const KubeClient *client) {
    return client->platform;
}

const Clock *kube_clock(const KubeClient *client) {
    return client->platform->clock;
}

bool kube_wait_to_retry(const KubeClient *client, int attempts_made) {
    return http_wait_to_retry(client->platform, attempts_made, &client->last.response);
}

void kube_set_gate(KubeClient *client, WriteGate gate) {
    client->gate = gate;
}

bool kube_permits_write(KubeClient *client, Error *error) {
    const WriteGate *gate = client->sibling ? &client->sibling->gate : &client->gate;
    if (client->read_only)
        return error_failed(error, "a dry run sends only reads");
    return !gate->permits || gate->permits(gate->context, error);
}

const HttpResponse *kube_last_response(const KubeClient *client) {
    return &client->last.response;
}

static KubeProgress fail(const KubeExchange *exchange, Error *error) {
    error_prepend(error, "could not %s", exchange->call.action);
    return KUBE_FAILED;
}

static KubeProgress send_call(KubeExchange *exchange, Error *error) {
    KubeClient *client = exchange->client;
    const KubeCall *call = &exchange->call;
    http_release(exchange->transfer);
    exchange->transfer = NULL;
    exchange->response.status = 0;
    if (!ensure_credential(client, error))
        return fail(exchange, error);

    Arena scratch = {0};
    HttpRequest request = {call->method,
                           call->path,
                           .body = call->body,
                           .is_stream = call->is_stream,
                           .extra_seconds = call->extra_seconds,
                           .is_repeatable = call->is_review};
    LIST_PUSH(&scratch, request.headers,
              call->takes_protobuf ? "Accept: application/vnd.kubernetes.protobuf, application/json"
                                   : "Accept: application/json");
    if (call->body)
        LIST_PUSH(&scratch, request.headers,
                  arena_format(&scratch, "Content-Type: %s", call->content_type));
    if (client->credential.token && http_is_private(client->http))
        LIST_PUSH(&scratch, request.headers,
                  arena_format(&scratch, "Authorization: Bearer %s", client->credential.token));
    FOR_EACH (const char *, header, client->access->impersonation_headers)
        LIST_PUSH(&scratch, request.headers, *header);
    exchange->credential_number = client->credential_number;
    exchange->transfer = http_start(client->http, &request, &exchange->response);
    arena_free(&scratch);
    return KUBE_WAITING;
}

KubeProgress kube_start(KubeExchange *exchange, KubeCall call, Error *error) {
    KubeClient *client = exchange->client;
    /* First, since the gate's own calls may go through this very exchange. */
    bool is_permitted = text_equal(call.method, "GET") || call.is_review ||
                        (call.is_ungated && !client->read_only) ||
                        kube_permits_write(client, error);
    if (!is_permitted)
        kube_release(exchange);
    exchange->call = call;
    exchange->was_sent_again = false;
    if (is_permitted)
        return send_call(exchange, error);
    exchange->response.status = KUBE_WITHHELD;
    return fail(exchange, error);
}

static void name_missing_rule(const json_t *status, Error *error) {
    Arena scratch = {0};
    const char *advice =
        rbac_advise_on_refusal(&scratch, error->message, json_text_at(status, "details", "name"));
    if (advice)
        error_set(error, error->kind, "%s; %s", error->message, advice);
    arena_free(&scratch);
}

/* Only the message of a Status is repeated: a proxy's error page may echo the request. */
static void describe_refusal(const KubeExchange *exchange, Error *error) {
    const HttpResponse *response = &exchange->response;
    json_t *status = decode_single(buffer_text(&response->body), response->body.length, error);
    const char *message = json_text_at(status, "message");
    Arena scratch = {0};
    if (message && text_equal(json_text_at(status, "kind"), "Status"))
        error_set(error, ERROR_FAILED, "HTTP %ld: %s", response->status,
                  excerpt_of(&scratch, message, exchange->client->credential.token));
    else
        error_set(error, ERROR_FAILED, "HTTP %ld", response->status);
    if (response->status == HTTP_FORBIDDEN)
        name_missing_rule(status, error);
    arena_free(&scratch);
    json_decref(status);
}

KubeProgress kube_poll(KubeExchange *exchange, Error *error) {
    KubeClient *client = exchange->client;
    if (!http_has_ended(exchange->transfer))
        return KUBE_WAITING;
    if (!http_was_answered(exchange->transfer, error)) {
        if (error->kind == ERROR_INPUT)
            error_prepend(error, "%s", client->access->origin);
        return fail(exchange, error);
    }
    if (exchange->response.status / 100 == 2)
        return KUBE_DONE;
    bool may_have_rotated = client->access->token_file || client->access->plugin.command;
    if (exchange->response.status == HTTP_UNAUTHORIZED && may_have_rotated &&
        !exchange->was_sent_again) {
        exchange->was_sent_again = true;
        /* Unless a call beside this one has fetched a new credential already. */
        client->has_credential &= exchange->credential_number != client->credential_number;
        return send_call(exchange, error);
    }
    describe_refusal(exchange, error);
    return fail(exchange, error);
}

void kube_receive(KubeClient *client) {
    http_receive(client->http);
}

void kube_wait(KubeClient *client) {
    http_wait(client->http);
}

void kube_wait_until(KubeClient *client, int64_t end_ms) {
    http_wait_until(client->http, end_ms);
}

void kube_release(KubeExchange *exchange) {
    http_release(exchange->transfer);
    buffer_free(&exchange->response.body);
    *exchange = (KubeExchange){exchange->client};
}

bool kube_call(KubeClient *client, const KubeCall *call, Error *error) {
    KubeProgress progress = kube_start(&client->last, *call, error);
    while (progress == KUBE_WAITING) {
        kube_wait(client);
        progress = kube_poll(&client->last, error);
    }
    return progress == KUBE_DONE;
}

json_t *kube_call_for_object(KubeClient *client, const KubeCall *call, Error *error) {
    if (!kube_call(client, call, error))
        return NULL;
    const Buffer *body = &client->last.response.body;
    json_t *object = decode_single(buffer_text(body), body->length, error);
    if (json_at(object, "kind"))
        return object;
    json_decref(object);
    error_set(error, ERROR_FAILED, "could not %s: HTTP %ld, but not with a Kubernetes object",
              call->action, client->last.response.status);
    return NULL;
}

const char *kube_path(Arena *arena, KubeTarget target) {
    TextPair version = text_cut(arena, target.api_version, '/');
    return arena_format(
        arena, "%s%s%s%s%s", http_segment(arena, version.after ? "/apis" : "/api", version.before),
        http_segment(arena, "", version.after),
        http_segment(arena, "/namespaces", target.namespace),
        http_segment(arena, "", target.plural), http_segment(arena, "", target.name));
}

const char *kube_action(Arena *arena, const char *verb, KubeTarget target) {
    TextPair version = text_cut(arena, target.api_version, '/');
    return arena_format(arena, "%s %s%s%s%s%s%s%s", verb, target.plural, version.after ? "." : "",
                        version.after ? version.before : "", target.name ? " " : "",
                        text_or(target.name, ""), target.namespace ? " in " : "",
                        text_or(target.namespace, ""));
}

const char *kube_parameter(Arena *arena, const char *name, const char *value) {
    return value ? arena_format(arena, "&%s=%s", name, http_escape(arena, value)) : "";
}

int64_t kube_version_of(const json_t *object) {
    int64_t version;
    const char *text = json_text_at(object, "metadata", "resourceVersion");
    return text && text_to_integer(text, &version) ? version : 0;
}

json_t *kube_get(KubeClient *client, KubeTarget target, Error *error) {
    Arena scratch = {0};
    KubeCall call = {"GET", kube_path(&scratch, target), kube_action(&scratch, "get", target)};
    json_t *object = kube_call_for_object(client, &call, error);
    arena_free(&scratch);
    return object;
}

json_t *kube_patch(KubeClient *client, KubeTarget target, json_t *patch, Error *error) {
    Arena scratch = {0};
    const KubeCall call = {
        .method = "PATCH",
        .path = arena_format(&scratch, "%s?fieldManager=" KUBE_FIELD_MANAGER,
                             kube_path(&scratch, target)),
        .action = kube_action(&scratch, "patch", target),
        .content_type = "application/merge-patch+json",
        .body = json_canonical(&scratch, patch),
    };
    json_t *patched = kube_call_for_object(client, &call, error);
    json_decref(patch);
    arena_free(&scratch);
    return patched;
}

long kube_last_status(const KubeClient *client) {
    return client->last.response.status;
}
