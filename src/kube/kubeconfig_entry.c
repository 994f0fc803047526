#include "kube/kubeconfig_entry.h"

#include <libgen.h>
#include <openssl/evp.h>
#include <string.h>

#include "base/text.h"

static const Field CLUSTER_FIELDS[] = {
    {"server", FIELD_TEXT},
    {"tls-server-name", FIELD_TEXT},
    {"insecure-skip-tls-verify", FIELD_BOOLEAN},
    {"certificate-authority", FIELD_TEXT},
    {"certificate-authority-data", FIELD_TEXT},
    {"proxy-url", FIELD_TEXT},
    {"extensions", FIELD_LIST, MEMBERS({"name", FIELD_TEXT}, {"extension", FIELD_ANY})},
    {0},
};

static const Field USER_FIELDS[] = {
    {"token", FIELD_TEXT},
    {"tokenFile", FIELD_TEXT},
    {"client-certificate", FIELD_TEXT},
    {"client-certificate-data", FIELD_TEXT},
    {"client-key", FIELD_TEXT},
    {"client-key-data", FIELD_TEXT},
    {"as", FIELD_TEXT},
    {"as-uid", FIELD_TEXT},
    {"as-groups", FIELD_TEXT_LIST},
    {"exec", FIELD_OBJECT,
     MEMBERS({"apiVersion", FIELD_TEXT}, {"command", FIELD_TEXT}, {"args", FIELD_TEXT_LIST},
             {"env", FIELD_LIST, MEMBERS({"name", FIELD_TEXT}, {"value", FIELD_TEXT})},
             {"installHint", FIELD_TEXT}, {"provideClusterInfo", FIELD_BOOLEAN},
             {"interactiveMode", FIELD_TEXT})},
    /* Kept only to be refused: ignoring one would mean acting as someone else. */
    {"auth-provider", FIELD_ANY},
    {"username", FIELD_ANY},
    {"as-user-extra", FIELD_ANY},
    {0},
};

static const char *copy_text(const KubeconfigEntry *entry, const char *key) {
    return arena_copy(entry->arena, json_text_at(entry->body, key));
}

static const char *resolve_path(const KubeconfigEntry *entry, const char *path) {
    if (!path || *path == '/')
        return arena_copy(entry->arena, path);
    return arena_format(entry->arena, "%s/%s", dirname(arena_copy(entry->arena, entry->path)),
                        path);
}

bool kubeconfig_read_file(Arena *arena, const char *path, const char **content, Error *error) {
    Buffer text = {0};
    bool ok = buffer_read_file(&text, path, error);
    *content = arena_copy(arena, buffer_text(&text));
    buffer_free(&text);
    return ok;
}

static const char *decode_base64(Arena *arena, const char *text) {
    unsigned char *decoded = arena_alloc(arena, strlen(text) + 1, 1);
    EVP_ENCODE_CTX *state = memory_require(EVP_ENCODE_CTX_new());
    int length, rest;
    EVP_DecodeInit(state);
    bool ok = EVP_DecodeUpdate(state, decoded, &length, (const unsigned char *)text,
                               (int)strlen(text)) >= 0 &&
              EVP_DecodeFinal(state, decoded + length, &rest) == 1;
    EVP_ENCODE_CTX_free(state);
    return ok ? (const char *)decoded : NULL;
}

/* `key` names a file, and `key`-data holds the same inline. */
static bool read_pem(const KubeconfigEntry *entry, const char *key, const char **pem,
                     Error *error) {
    const char *inline_key = arena_format(entry->arena, "%s-data", key);
    const char *data = json_text_at(entry->body, inline_key);
    const char *path = resolve_path(entry, json_text_at(entry->body, key));
    if (data) {
        *pem = decode_base64(entry->arena, data);
        if (!*pem || (!**pem && *data == '-'))
            return error_input(error, "%s is not base64", inline_key);
    } else if (path && !kubeconfig_read_file(entry->arena, path, pem, error)) {
        return error_wrap(error, "%s", key);
    }
    return !*pem || strstr(*pem, "-----BEGIN ") ||
           error_input(error, "%s is not in PEM form", data ? inline_key : key);
}

static bool is_proxy_url(const char *url) {
    return text_starts_with(url, "http://") || text_starts_with(url, "https://") ||
           text_starts_with(url, "socks5://");
}

bool kubeconfig_read_cluster(const KubeconfigEntry *cluster, HttpServer *server, Error *error) {
    if (!fields_check(cluster->body, CLUSTER_FIELDS, error))
        return false;
    *server = (HttpServer){
        .base_url = copy_text(cluster, "server"),
        .tls_server_name = copy_text(cluster, "tls-server-name"),
        .skip_tls_verification = json_true_at(cluster->body, "insecure-skip-tls-verify"),
        .proxy_url = copy_text(cluster, "proxy-url"),
    };
    if (!server->base_url)
        return error_input(error, "server is not set");
    if (server->proxy_url && !is_proxy_url(server->proxy_url))
        return error_input(error, "proxy-url should start with http://, https:// or socks5://");
    /* For kubectl, a SOCKS proxy resolves the host name; libcurl spells that socks5h. */
    if (server->proxy_url && text_starts_with(server->proxy_url, "socks5:"))
        server->proxy_url =
            arena_format(cluster->arena, "socks5h%s", strchr(server->proxy_url, ':'));
    if (!read_pem(cluster, "certificate-authority", &server->authority_pem, error))
        return false;
    return !(server->authority_pem && server->skip_tls_verification) ||
           error_input(error, "insecure-skip-tls-verify contradicts the certificate authority");
}

static json_t *describe_cluster(const KubeconfigEntry *cluster, const HttpServer *server) {
    static const char *const SHARED[] = {"server", "tls-server-name", "insecure-skip-tls-verify",
                                         "proxy-url"};
    json_t *description = json_object();
    for (size_t i = 0; i < COUNT_OF(SHARED); i++)
        json_put(description, SHARED[i], json_at(cluster->body, SHARED[i]));
    if (server->authority_pem) {
        size_t length = strlen(server->authority_pem);
        unsigned char *encoded = arena_alloc(cluster->arena, length / 3 + 2, 4);
        EVP_EncodeBlock(encoded, (const unsigned char *)server->authority_pem, (int)length);
        json_put_text(description, "certificate-authority-data", (const char *)encoded);
    }
    json_t *extension = json_find(json_at(cluster->body, "extensions"), "name",
                                  "client.authentication.k8s.io/exec");
    json_put(description, "config", json_at(extension, "extension"));
    return description;
}

static bool read_plugin(const KubeconfigEntry *user, const KubeconfigEntry *cluster,
                        ClusterAccess *access, Error *error) {
    Arena *arena = user->arena;
    const KubeconfigEntry exec = {arena, user->path, json_at(user->body, "exec")};
    ExecPlugin *plugin = &access->plugin;
    *plugin = (ExecPlugin){
        .command = copy_text(&exec, "command"),
        .arguments = json_to_texts(arena, json_at(exec.body, "args")),
        .api_version = copy_text(&exec, "apiVersion"),
        .install_hint = copy_text(&exec, "installHint"),
    };
    if (!plugin->command)
        return error_input(error, "exec.command is not set");
    if (!text_equal(plugin->api_version, "client.authentication.k8s.io/v1") &&
        !text_equal(plugin->api_version, "client.authentication.k8s.io/v1beta1"))
        return error_input(error, "exec.apiVersion should be client.authentication.k8s.io/v1 "
                                  "or client.authentication.k8s.io/v1beta1");
    if (text_equal(json_text_at(exec.body, "interactiveMode"), "Always"))
        return error_input(error, "exec.interactiveMode is Always, but a pass has no keyboard");
    if (strchr(plugin->command, '/'))
        plugin->command = resolve_path(user, plugin->command);

    size_t i;
    json_t *variable;
    json_array_foreach (json_at(exec.body, "env"), i, variable) {
        const char *name = json_text_at(variable, "name");
        if (!name)
            return error_input(error, "exec.env[%zu] has no name", i);
        const char *value = text_or(json_text_at(variable, "value"), "");
        LIST_PUSH(arena, plugin->environment, arena_format(arena, "%s=%s", name, value));
    }

    json_t *request = json_pack("{ss ss s{sb}}", "apiVersion", plugin->api_version, "kind",
                                "ExecCredential", "spec", "interactive", false);
    if (json_true_at(exec.body, "provideClusterInfo"))
        json_put_new(json_at(request, "spec"), "cluster",
                     describe_cluster(cluster, &access->server));
    plugin->request = json_canonical(arena, request);
    json_decref(request);
    return true;
}

static bool impersonate(Arena *arena, ClusterAccess *access, const char *header, const char *value,
                        Error *error) {
    if (value && text_has_control_characters(value))
        return error_input(error, "as, as-uid and as-groups may not hold control characters");
    if (value)
        LIST_PUSH(arena, access->impersonation_headers,
                  arena_format(arena, "Impersonate-%s: %s", header, value));
    return true;
}

static bool read_impersonation(const KubeconfigEntry *user, ClusterAccess *access, Error *error) {
    Texts groups = json_to_texts(user->arena, json_at(user->body, "as-groups"));
    FOR_EACH (const char *, group, groups)
        if (!impersonate(user->arena, access, "Group", *group, error))
            return false;
    return impersonate(user->arena, access, "User", json_text_at(user->body, "as"), error) &&
           impersonate(user->arena, access, "Uid", json_text_at(user->body, "as-uid"), error);
}

bool kubeconfig_read_user(const KubeconfigEntry *user, const KubeconfigEntry *cluster,
                          ClusterAccess *access, Error *error) {
    static const char *const UNSUPPORTED[] = {"auth-provider", "username", "as-user-extra"};
    if (!fields_check(user->body, USER_FIELDS, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(UNSUPPORTED); i++)
        if (json_at(user->body, UNSUPPORTED[i]))
            return error_input(error,
                               "%s is not supported; use a token, a client certificate or an "
                               "exec plugin",
                               UNSUPPORTED[i]);

    Credential *credential = &access->credential;
    credential->token = copy_text(user, "token");
    access->token_file = resolve_path(user, json_text_at(user->body, "tokenFile"));
    if (!read_pem(user, "client-certificate", &credential->certificate_pem, error) ||
        !read_pem(user, "client-key", &credential->key_pem, error) ||
        !read_impersonation(user, access, error))
        return false;
    if (!credential->certificate_pem != !credential->key_pem)
        return error_input(error, "client-certificate and client-key must be given together");

    bool has_credential = credential->token || access->token_file || credential->certificate_pem;
    return has_credential || !json_at(user->body, "exec") ||
           read_plugin(user, cluster, access, error);
}
