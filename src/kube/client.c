#include "kube/client.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "kube/kubeconfig_entry.h"

struct KubeClient {
    const ClusterAccess *access;
    bool read_only;
    Http *http;
    HttpResponse response;

    Arena credential_arena;
    Credential credential;
    bool has_credential;
};

static bool fetch_credential(KubeClient *client, Error *error) {
    const ClusterAccess *access = client->access;
    Arena *arena = &client->credential_arena;
    Credential *credential = &client->credential;
    arena_free(arena);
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

static bool ensure_credential(KubeClient *client, Error *error) {
    int64_t expires_at = client->credential.expires_at;
    if (!client->has_credential || (expires_at && expires_at <= clock_now()))
        client->has_credential = fetch_credential(client, error);
    return client->has_credential || error_wrap(error, "%s", client->access->origin);
}

KubeClient *kube_open(const ClusterAccess *access, HttpLimits limits, bool read_only,
                      Error *error) {
    KubeClient *client = memory_zeroed(sizeof *client);
    *client = (KubeClient){access, read_only, http_open(&access->server, limits, error)};
    if (!client->http)
        error_prepend(error, "%s", access->origin);
    /* A plugin waits for the first call: it may be slow, and its failure is worth recording. */
    else if (access->plugin.command || ensure_credential(client, error))
        return client;
    kube_close(client);
    return NULL;
}

void kube_close(KubeClient *client) {
    if (!client)
        return;
    http_close(client->http);
    buffer_free(&client->response.body);
    arena_free(&client->credential_arena);
    free(client);
}

const HttpResponse *kube_last_response(const KubeClient *client) {
    return &client->response;
}

static bool send_call(KubeClient *client, const KubeCall *call, Error *error) {
    if (!ensure_credential(client, error))
        return false;
    Arena scratch = {0};
    HttpRequest request = {call->method, call->path, .body = call->body};
    LIST_PUSH(&scratch, request.headers, "Accept: application/json");
    if (call->body)
        LIST_PUSH(&scratch, request.headers,
                  arena_format(&scratch, "Content-Type: %s", call->content_type));
    if (client->credential.token && http_is_private(client->http))
        LIST_PUSH(&scratch, request.headers,
                  arena_format(&scratch, "Authorization: Bearer %s", client->credential.token));
    FOR_EACH (const char *, header, client->access->impersonation_headers)
        LIST_PUSH(&scratch, request.headers, *header);
    bool answered = http_send(client->http, &request, &client->response, error);
    arena_free(&scratch);
    if (!answered && error->kind == ERROR_INPUT)
        error_prepend(error, "%s", client->access->origin);
    return answered;
}

/* Only the message of a Status is repeated: a proxy's error page may echo the request. */
static bool report_refusal(const KubeClient *client, Error *error) {
    const HttpResponse *response = &client->response;
    json_t *status = json_loadb(buffer_text(&response->body), response->body.length, 0, NULL);
    const char *message = json_text_at(status, "message"), *token = client->credential.token;
    if (message && text_equal(json_text_at(status, "kind"), "Status") &&
        !(token && strstr(message, token)))
        error_set(error, ERROR_FAILED, "HTTP %ld: %.500s", response->status, message);
    else
        error_set(error, ERROR_FAILED, "HTTP %ld", response->status);
    json_decref(status);
    return false;
}

static bool exchange(KubeClient *client, const KubeCall *call, Error *error) {
    if (client->read_only && !text_equal(call->method, "GET"))
        return error_failed(error, "a dry run sends only reads");
    if (!send_call(client, call, error))
        return false;
    bool may_have_rotated = client->access->token_file || client->access->plugin.command;
    if (client->response.status == HTTP_UNAUTHORIZED && may_have_rotated) {
        client->has_credential = false;
        if (!send_call(client, call, error))
            return false;
    }
    return client->response.status / 100 == 2 || report_refusal(client, error);
}

bool kube_call(KubeClient *client, const KubeCall *call, Error *error) {
    client->response.status = 0;
    return exchange(client, call, error) || error_wrap(error, "could not %s", call->action);
}

json_t *kube_call_for_object(KubeClient *client, const KubeCall *call, Error *error) {
    if (!kube_call(client, call, error))
        return NULL;
    const Buffer *body = &client->response.body;
    json_t *object = decode_single(buffer_text(body), body->length, error);
    if (json_at(object, "kind"))
        return object;
    json_decref(object);
    error_set(error, ERROR_FAILED, "could not %s: HTTP %ld, but not with a Kubernetes object",
              call->action, client->response.status);
    return NULL;
}

static const char *segment(Arena *arena, const char *prefix, const char *name) {
    return name ? arena_format(arena, "%s/%s", prefix, http_escape(arena, name)) : "";
}

const char *kube_path(Arena *arena, KubeTarget target) {
    TextPair version = text_cut(arena, target.api_version, '/');
    return arena_format(
        arena, "%s%s%s%s%s", segment(arena, version.after ? "/apis" : "/api", version.before),
        segment(arena, "", version.after), segment(arena, "/namespaces", target.namespace),
        segment(arena, "", target.plural), segment(arena, "", target.name));
}

const char *kube_action(Arena *arena, const char *verb, KubeTarget target) {
    TextPair version = text_cut(arena, target.api_version, '/');
    return arena_format(arena, "%s %s%s%s%s%s%s%s", verb, target.plural, version.after ? "." : "",
                        version.after ? version.before : "", target.name ? " " : "",
                        text_or(target.name, ""), target.namespace ? " in " : "",
                        text_or(target.namespace, ""));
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
    return client->response.status;
}
