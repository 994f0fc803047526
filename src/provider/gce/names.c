#include "provider/gce/names.h"

#include <string.h>

#include "base/text.h"
#include "http/http.h"

ResourceName name_parse(Arena *arena, const char *text) {
    ResourceName name = {0};
    const Texts parts = text_split(arena, text_or(text, ""), '/');
    size_t rest = 0; /* where the parts after the project and the place begin */
    for (size_t i = 0; i + 1 < parts.count; i++) {
        const char **value = text_equal(parts.items[i], "projects")  ? &name.project
                             : text_equal(parts.items[i], "zones")   ? &name.zone
                             : text_equal(parts.items[i], "regions") ? &name.region
                                                                     : NULL;
        if (value) {
            *value = parts.items[++i];
            rest = i + 1;
        }
    }
    if (parts.count > rest)
        name.name = parts.items[parts.count - 1];
    if (parts.count > rest + 1)
        name.collection = parts.items[parts.count - 2];
    return name;
}

const char *name_path(Arena *arena, ResourceName name) {
    const char *place = name.zone     ? http_segment(arena, "/zones", name.zone)
                        : name.region ? http_segment(arena, "/regions", name.region)
                                      : "/global";
    return arena_format(arena, "%s%s%s%s", http_segment(arena, "/projects", name.project), place,
                        http_segment(arena, "", name.collection),
                        http_segment(arena, "", name.name));
}

ResourceName name_beside(ResourceName sibling, const char *collection, const char *name) {
    return (ResourceName){sibling.project, sibling.zone, .collection = collection, .name = name};
}

const char *name_namespace(Arena *arena, ResourceName name) {
    return arena_format(arena, "%s/%s", name.project, name.zone);
}

ResourceName name_of_group(Arena *arena, const char *namespace, const char *name) {
    const TextPair place = text_cut(arena, namespace, '/');
    return (ResourceName){place.before, place.after, .collection = "instanceGroupManagers",
                          .name = arena_copy(arena, name)};
}

const char *name_group_id(Arena *arena, ResourceName group) {
    return arena_format(arena, COMPUTE_URL "/projects/%s/zones/%s/instanceGroups/%s", group.project,
                        group.zone, group.name);
}

const char *name_region_of(Arena *arena, const char *zone) {
    const char *dash = strrchr(zone, '-');
    return dash ? arena_copy_part(arena, zone, (size_t)(dash - zone)) : zone;
}
