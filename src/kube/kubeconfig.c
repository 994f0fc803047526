#include "kube/kubeconfig.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "kube/kubeconfig_entry.h"

static const Field KUBECONFIG_FIELDS[] = {
    {"current-context", FIELD_TEXT},
    {"clusters", FIELD_LIST, MEMBERS({"name", FIELD_TEXT}, {"cluster", FIELD_ANY})},
    {"users", FIELD_LIST, MEMBERS({"name", FIELD_TEXT}, {"user", FIELD_ANY})},
    {"contexts", FIELD_LIST,
     MEMBERS({"name", FIELD_TEXT},
             {"context", FIELD_OBJECT, MEMBERS({"cluster", FIELD_TEXT}, {"user", FIELD_TEXT})})},
    {0},
};

typedef struct {
    const char *path;
    json_t *content;
} File;

typedef struct {
    Arena *arena;
    LIST(File) files;
    const char *origin;
} Merged;

static bool add_file(Merged *merged, const char *path, Error *error) {
    Buffer text = {0};
    if (!buffer_read_file(&text, path, error)) {
        buffer_free(&text);
        return error_wrap(error, "kubeconfig");
    }
    json_t *content = decode_single(buffer_text(&text), text.length, error);
    buffer_free(&text);
    LIST_PUSH(merged->arena, merged->files, (File){path, content});
    merged->origin = merged->origin ? arena_format(merged->arena, "%s:%s", merged->origin, path)
                                    : arena_format(merged->arena, "kubeconfig %s", path);
    return (content && fields_check(content, KUBECONFIG_FIELDS, error)) ||
           error_wrap(error, "kubeconfig %s", path);
}

/* Finds a "cluster", "user" or "context". The first file that has the name wins whole. */
static bool find_entry(const Merged *merged, const char *type, const char *name,
                       KubeconfigEntry *entry, Error *error) {
    const char *section = arena_format(merged->arena, "%ss", type), *known = NULL;
    FOR_EACH (const File, file, merged->files) {
        json_t *items = json_at(file->content, section), *item, *found = NULL;
        size_t i;
        json_array_foreach (items, i, item) {
            const char *other = text_or(json_text_at(item, "name"), "");
            if (text_equal(other, name) && found)
                return error_input(error, "kubeconfig %s: two %s are named \"%s\"", file->path,
                                   section, name);
            if (text_equal(other, name))
                found = item;
            else if (!known || strlen(known) < 200)
                known = known ? arena_format(merged->arena, "%s, %s", known, other) : other;
        }
        if (found) {
            if (!json_at(found, type))
                json_object_set_new(found, type, json_object());
            *entry = (KubeconfigEntry){merged->arena, file->path, json_at(found, type)};
            return true;
        }
    }
    return error_input(error, "%s: there is no %s \"%s\" (it has: %s)", merged->origin, type, name,
                       text_or(known, "none"));
}

static bool resolve(const Merged *merged, const char *context_name, ClusterAccess *access,
                    Error *error) {
    FOR_EACH (const File, file, merged->files)
        context_name = text_or(context_name, json_text_at(file->content, "current-context"));
    if (!context_name)
        return error_input(error, "%s: current-context is not set; choose one with --context",
                           merged->origin);
    KubeconfigEntry context, cluster, user;
    if (!find_entry(merged, "context", context_name, &context, error))
        return false;
    const char *cluster_name = text_or(json_text_at(context.body, "cluster"), "");
    const char *user_name = json_text_at(context.body, "user");

    access->origin = merged->origin;
    if (!find_entry(merged, "cluster", cluster_name, &cluster, error))
        return false;
    if (!kubeconfig_read_cluster(&cluster, &access->server, error))
        return error_wrap(error, "kubeconfig %s: cluster \"%s\"", cluster.path, cluster_name);
    if (!user_name)
        return true;
    if (!find_entry(merged, "user", user_name, &user, error))
        return false;
    return kubeconfig_read_user(&user, &cluster, access, error) ||
           error_wrap(error, "kubeconfig %s: user \"%s\"", user.path, user_name);
}

/* A file that we may not read still exists, and is an error rather than a gap in the list. */
static bool file_exists(const char *path) {
    return access(path, F_OK) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

static Texts default_paths(Arena *arena) {
    const char *listed = getenv("KUBECONFIG"), *home = getenv("HOME");
    Texts paths = text_split(arena, text_or(listed, ""), ':');
    if (!paths.count && !text_is_empty(home))
        LIST_PUSH(arena, paths, arena_format(arena, "%s/.kube/config", home));
    return paths;
}

static bool load(Merged *merged, const char *path, const char *context, ClusterAccess *access,
                 Error *error) {
    if (!text_is_empty(path))
        return add_file(merged, path, error) && resolve(merged, context, access, error);

    Texts paths = default_paths(merged->arena);
    FOR_EACH (const char *, candidate, paths)
        if (file_exists(*candidate) && !add_file(merged, *candidate, error))
            return false;
    if (merged->files.count)
        return resolve(merged, context, access, error);
    /* A pod that was pointed at another cluster must not act on its own instead. */
    if (!text_is_empty(getenv("KUBECONFIG")))
        return error_input(error, "no file in $KUBECONFIG exists: %s",
                           buffer_path_to_show(getenv("KUBECONFIG")));
    if (text_is_empty(getenv("KUBERNETES_SERVICE_HOST")) || !text_is_empty(context))
        return error_input(error, "found no kubeconfig: give --kubeconfig, set $KUBECONFIG or "
                                  "write ~/.kube/config, or read a snapshot with --from");
    return kubeconfig_in_cluster(KUBE_SERVICE_ACCOUNT_FOLDER, merged->arena, access, error);
}

bool kubeconfig_load(const char *path, const char *context, Arena *arena, ClusterAccess *access,
                     Error *error) {
    Merged merged = {.arena = arena};
    *access = (ClusterAccess){0};
    bool ok = load(&merged, path, context, access, error);
    FOR_EACH (File, file, merged.files)
        json_decref(file->content);
    return ok;
}

bool kubeconfig_in_cluster(const char *service_account_folder, Arena *arena, ClusterAccess *access,
                           Error *error) {
    const char *host = getenv("KUBERNETES_SERVICE_HOST"), *port = getenv("KUBERNETES_SERVICE_PORT");
    if (text_is_empty(host) || text_is_empty(port))
        return error_input(error, "not in a pod: $KUBERNETES_SERVICE_HOST and "
                                  "$KUBERNETES_SERVICE_PORT are not both set");
    *access = (ClusterAccess){
        .origin = "the pod's service account",
        .server.base_url = strchr(host, ':') ? arena_format(arena, "https://[%s]:%s", host, port)
                                             : arena_format(arena, "https://%s:%s", host, port),
        .token_file = arena_format(arena, "%s/token", service_account_folder),
    };
    return kubeconfig_read_file(arena, arena_format(arena, "%s/ca.crt", service_account_folder),
                                &access->server.authority_pem, error) ||
           error_wrap(error, "%s", access->origin);
}
