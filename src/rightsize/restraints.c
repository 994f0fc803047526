#include "rightsize/restraints.h"

#include "base/text.h"

enum {
    MOST_ANCESTORS = 4, /* so that owners who own each other end the search */
    DEFAULT_SURGE_PERCENT = 25,
};

/* A controller that has been seen, or that a HorizontalPodAutoscaler names. */
typedef struct {
    bool is_seen;
    Owner owner; /* its kind is NULL if it has none */
    Scaling scaling;
} Controller;

static NamespaceRules *rules_for(Restraints *restraints, const char *namespace) {
    void **place = table_place(&restraints->namespaces, namespace);
    if (!*place)
        *place = ARENA_NEW(&restraints->arena, NamespaceRules);
    return *place;
}

static Controller *controller_for(Restraints *restraints, const char *namespace, Owner name) {
    void **place = table_place(&restraints->controllers, namespace, name.kind, name.name);
    if (!*place)
        *place = ARENA_NEW(&restraints->arena, Controller);
    return *place;
}

static int64_t lesser_bound(int64_t a, int64_t b) {
    return a && b ? MIN(a, b) : a + b;
}

static void add_limit_range(void *restraints, const Observation *object) {
    NamespaceRules *rules = rules_for(restraints, object->namespace);
    size_t i;
    const json_t *item;
    json_array_foreach (json_at(object->spec, "bounds"), i, item) {
        const bool is_for_pod = text_equal(json_text_at(item, "type"), "Pod");
        if (!is_for_pod && !text_equal(json_text_at(item, "type"), "Container"))
            continue;
        Bounds *bounds = is_for_pod ? rules->pod : rules->container;
        bounds += resource_named(json_text_at(item, "resource"));
        bounds->min = MAX(bounds->min, MIN(json_integer_at(item, "min"), LARGEST_AMOUNT));
        bounds->max = lesser_bound(bounds->max, json_integer_at(item, "max"));
        bounds->ratio_thousandths =
            lesser_bound(bounds->ratio_thousandths, json_integer_at(item, "ratio_thousandths"));
        bounds->has_default_limit |= json_at(item, "default_limit") != NULL;
    }
}

static void add_quota(void *context, const Observation *object) {
    Restraints *restraints = context;
    NamespaceRules *rules = rules_for(restraints, object->namespace);
    LIST_PUSH(&restraints->arena, rules->quotas, quota_read(&restraints->arena, object));
}

static void add_controller(void *context, const Observation *object) {
    Restraints *restraints = context;
    Arena *arena = &restraints->arena;
    const json_t *owner = json_at(object->metadata, "owner");
    Controller *controller =
        controller_for(restraints, object->namespace, (Owner){object->kind, object->name});
    controller->is_seen = true;
    controller->owner = (Owner){arena_copy(arena, json_text_at(owner, "kind")),
                                arena_copy(arena, text_or(json_text_at(owner, "name"), ""))};
    controller->scaling.replicas = MAX(json_integer_at(object->spec, "replicas"),
                                       json_integer_at(object->spec, "parallelism"));
    controller->scaling.surge = arena_copy(arena, json_text_at(object->spec, "surge"));
}

static bool may_own_workloads(const char *kind) {
    static const char *const PLAIN[] = {"Deployment", "StatefulSet",      "ReplicaSet",
                                        "Rollout",    "DeploymentConfig", "ReplicationController"};
    for (size_t i = 0; i < COUNT_OF(PLAIN); i++)
        if (text_equal(kind, PLAIN[i]))
            return false;
    return true;
}

static void add_scaler(void *context, const Observation *object) {
    Restraints *restraints = context;
    Arena *arena = &restraints->arena;
    const Owner target = {text_or(json_text_at(object->spec, "target", "kind"), ""),
                          text_or(json_text_at(object->spec, "target", "name"), "")};
    Scaling *scaling = &controller_for(restraints, object->namespace, target)->scaling;
    NamespaceRules *rules = rules_for(restraints, object->namespace);
    scaling->replicas = MAX(scaling->replicas, json_integer_at(object->spec, "max_replicas"));
    size_t i;
    const json_t *item;
    json_array_foreach (json_at(object->spec, "utilization"), i, item) {
        FOR_EACH_RESOURCE (resource) {
            if (!text_equal(json_text_at(item, "resource"), resource_name(resource)))
                continue;
            const Utilization utilization = {arena_copy(arena, object->name), resource,
                                             arena_copy(arena, json_text_at(item, "container"))};
            LIST_PUSH(arena, scaling->utilizations, utilization);
            if (may_own_workloads(target.kind))
                LIST_PUSH(arena, rules->of_custom_resources, utilization);
        }
    }
}

Restraints *restraints_load(ObjectSource source) {
    Restraints *restraints = memory_zeroed(sizeof *restraints);
    restraints->namespaces.arena = restraints->controllers.arena = &restraints->arena;
    objects_visit(source, "limit-range", add_limit_range, restraints);
    objects_visit(source, "quota", add_quota, restraints);
    objects_visit(source, "controller", add_controller, restraints);
    objects_visit(source, "pod-autoscaler", add_scaler, restraints);
    return restraints;
}

void restraints_free(Restraints *restraints) {
    if (!restraints)
        return;
    table_free(&restraints->namespaces);
    table_free(&restraints->controllers);
    arena_free(&restraints->arena);
    free(restraints);
}

const NamespaceRules *restraints_of_namespace(const Restraints *restraints, const char *namespace) {
    static const NamespaceRules NONE;
    const NamespaceRules *rules = table_find(&restraints->namespaces, namespace);
    return rules ? rules : &NONE;
}

static void join(Arena *arena, Scaling *all, const Scaling *part) {
    FOR_EACH (const Utilization, utilization, part->utilizations)
        LIST_PUSH(arena, all->utilizations, *utilization);
    all->replicas = MAX(all->replicas, part->replicas);
    all->surge = text_or(all->surge, part->surge);
}

/* A lineage ends at the workload, and has controllers that are too new to have been seen. So the
 * search goes upwards from each of its members. */
Scaling restraints_scaling(const Restraints *restraints, Arena *arena, const char *namespace,
                           Lineage lineage) {
    const Scaling of_any_owner = {
        restraints_of_namespace(restraints, namespace)->of_custom_resources};
    Scaling all = {0};
    FOR_EACH (const Owner, member, lineage) {
        Owner owner = *member;
        for (int depth = 0; owner.kind && depth < MOST_ANCESTORS; depth++) {
            const Controller *controller =
                table_find(&restraints->controllers, namespace, owner.kind, owner.name);
            if (controller)
                join(arena, &all, &controller->scaling);
            if (!(controller && controller->is_seen) &&
                (text_equal(owner.kind, "Deployment") || text_equal(owner.kind, "StatefulSet")))
                join(arena, &all, &of_any_owner);
            owner = controller ? controller->owner : (Owner){0};
        }
    }
    return all;
}

const char *scaling_find_scaler(const Scaling *scaling, const char *container, Resource resource) {
    FOR_EACH (const Utilization, each, scaling->utilizations)
        if (each->resource == resource &&
            text_equal(text_or(each->container, container), container))
            return each->scaler;
    return NULL;
}

/* There is always one to spare: an evicted pod counts against a quota while it terminates. */
int64_t scaling_surge(const Scaling *scaling, Arena *arena, int64_t replicas) {
    const TextPair written = text_cut(arena, text_or(scaling->surge, "%"), '%');
    int64_t surge;
    if (!text_to_integer(written.before, &surge) || surge < 0 || surge > INT32_MAX)
        surge = DEFAULT_SURGE_PERCENT;
    return MAX(written.after ? (replicas * surge + 99) / 100 : surge, 1);
}
