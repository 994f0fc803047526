#include "kube/discovery.h"

#include <string.h>

#include "base/text.h"

/* Returns the reply, borrowed. */
static json_t *fetch(Discovery *discovery, const char *api_group, const char *version,
                     Error *error) {
    Arena scratch = {0};
    const char *path = arena_format(&scratch, "%s%s", http_segment(&scratch, "/apis", api_group),
                                    http_segment(&scratch, "", version));
    if (!discovery->replies)
        discovery->replies = json_object();
    json_t *reply = json_at(discovery->replies, path);
    if (!reply) {
        const KubeCall call = {"GET", path, arena_format(&scratch, "get %s", path)};
        reply = kube_call_for_object(discovery->client, &call, error);
        if (!reply && kube_last_status(discovery->client) == HTTP_NOT_FOUND)
            reply = json_null();
        json_object_set_new(discovery->replies, path, reply);
    }
    arena_free(&scratch);
    return reply;
}

static bool find_in_version(Discovery *discovery, const char *api_group, const char *version,
                            const char *kind, KubeTarget *target, Error *error) {
    json_t *served = fetch(discovery, api_group, version, error), *resource;
    size_t i;
    json_array_foreach (json_at(served, "resources"), i, resource) {
        const char *plural = json_text_at(resource, "name");
        bool is_subresource = !plural || strchr(plural, '/');
        if (!is_subresource && text_equal(json_text_at(resource, "kind"), kind)) {
            target->api_version = json_text_at(served, "groupVersion");
            target->plural = target->api_version ? plural : NULL;
        }
    }
    return served != NULL;
}

bool discovery_find(Discovery *discovery, const char *api_group, const char *version,
                    const char *kind, KubeTarget *target, Error *error) {
    target->plural = NULL;
    if (version)
        return find_in_version(discovery, api_group, version, kind, target, error);
    json_t *group = fetch(discovery, api_group, NULL, error);
    if (!group)
        return false;
    version = json_text_at(group, "preferredVersion", "version");
    for (size_t i = 0; version && !target->plural; i++) {
        if (!find_in_version(discovery, api_group, version, kind, target, error))
            return false;
        version = json_text_at(json_array_get(json_at(group, "versions"), i), "version");
    }
    return true;
}

void discovery_free(Discovery *discovery) {
    json_decref(discovery->replies);
    discovery->replies = NULL;
}
