#include "simulated_world.h"

#include "../../tests/in_process/simulation/template.h"
#include "base/text.h"
#include "model/marks.h"
#include "model/reasons.h"
#include "objects.h"
#include "observe/ingest.h"
#include "observe/workload.h"

static SimCluster *cluster_of(const World *world) {
    return ((const SimulatedWorld *)world)->cluster;
}

/* Time and randomness ------------------------------------------------------------------------ */

static int64_t now(void *cluster) {
    return ((SimCluster *)cluster)->now;
}

static int64_t steady_ms(void *cluster) {
    return 1000 * now(cluster);
}

static void sleep_ms(void *cluster, int64_t milliseconds) {
    ((SimCluster *)cluster)->now += milliseconds / 1000;
}

static int64_t draw_integer(void *context) {
    return cluster_roll(INT64_C(1) << 53);
}

/* No decision depends on these. */
static const char *draw_uuid(void *context, Arena *arena) {
    return random_uuid(&SYSTEM_RANDOM, arena);
}

static const Random RANDOM = {draw_integer, draw_uuid};

/* Reading ------------------------------------------------------------------------------------ */

static const char *identify(World *world, Arena *arena, int64_t *skew, Error *error) {
    *skew = 0;
    if (!cluster_of(world)->is_unreachable)
        return "00000000-0000-4000-8000-000000000000";
    error_set(error, ERROR_FAILED, "could not get the namespace kube-system: HTTP 503");
    return NULL;
}

static bool stage_change(Staging *staging, const KindFinder *provider_kinds, const json_t *change,
                         Error *error) {
    json_t *object = json_array_get(change, 0);
    const TextPair api = text_cut(&staging->arena, json_text_at(object, "apiVersion"), '/');
    const char *api_group = api.after ? api.before : "", *name = json_text_at(object, "kind");
    Kind kind;
    if (!kinds_find(provider_kinds, api_group, name, &kind))
        return error_failed(error, "no pass reads a %s", name);
    return ingest_change(staging, &kind, object, json_is_true(json_array_get(change, 1)), error);
}

/* Only the changes are staged, as if every kind were watched. */
static bool observe(World *world, Staging *staging, int64_t time, bool must_relist, Error *error) {
    for (Query *row = db_query(staging->db, "SELECT api_group, kind FROM known_kinds");
         query_next(row);)
        staging_keep(staging, (KindScope){row_text(row, "api_group"), row_text(row, "kind")});
    json_t *changes = cluster_of(world)->changes, *change;
    size_t i;
    json_array_foreach (changes, i, change)
        if (!stage_change(staging, &world->provider->kinds, change, error))
            return false;
    json_array_clear(changes);
    return true;
}

static bool list_pods(World *world, const char *node, json_t *pods, Error *error) {
    const SimMachine *machine = fleet_find(cluster_of(world), node);
    FOR_EACH (SimPod *, pod, cluster_of(world)->pods)
        if (machine && (*pod)->machine == machine)
            json_array_append_new(pods, object_of_pod(*pod));
    return true;
}

/* Writing ------------------------------------------------------------------------------------ */

static MarkResult mark_node(World *world, const Node *node, NodeMark mark, Refusal *refusal,
                            Error *error) {
    SimCluster *cluster = cluster_of(world);
    SimMachine *machine = fleet_find(cluster, node->name->text);
    json_t *object = machine ? machine->node : NULL, *patch;
    MarkResult result = node_marks_patch(object, node->uid, mark, cluster->now, &patch, refusal);
    if (!object || result != MARK_CHANGED)
        return result;
    machine->node = template_merge(object, patch);
    json_decref(object);
    json_decref(patch);
    const json_t *taints = json_at(machine->node, "spec", "taints");
    machine->is_hard_tainted = json_find(taints, "key", HARD_TAINT);
    machine->is_soft_tainted = json_find(taints, "key", SOFT_TAINT);
    cluster_publish(cluster, json_deep_copy(machine->node));
    return result;
}

static EvictionResult evict(World *world, Eviction eviction, Error *error) {
    workloads_evict(cluster_of(world), eviction.name);
    return EVICTION_ACCEPTED;
}

static Outcome resize(Provider *provider, const Order *order, Arena *arena) {
    SimCluster *cluster = ((SimulatedProvider *)provider)->cluster;
    FOR_EACH (SimGroup, group, cluster->groups) {
        if (!text_equal(group->name, order->group->object.name))
            continue;
        fleet_resize(cluster, group, order->delta, order->decision_uid);
        return (Outcome){OUTCOME_DONE, REASON_ACCEPTED, {FACT_REPLICAS_SET}, group->generation + 1};
    }
    return (Outcome){OUTCOME_ABANDONED, REASON_GROUP_CHANGED, {FACT_CHANGED_SINCE_READ}};
}

static Outcome remove_instance(Provider *provider, const Order *order, Arena *arena) {
    fleet_find(((SimulatedProvider *)provider)->cluster, order->instance->name)->is_marked = true;
    return resize(provider, order, arena);
}

void simulated_world_start(SimulatedWorld *simulated, SimCluster *cluster, const Provider *reader) {
    *simulated = (SimulatedWorld){{&simulated->clock, &RANDOM, &simulated->provider.provider,
                                   .identify = identify, .observe = observe, .mark_node = mark_node,
                                   .list_pods = list_pods, .evict = evict},
                                  {now, steady_ms, sleep_ms, cluster},
                                  {*reader, cluster},
                                  cluster};
    Provider *provider = &simulated->provider.provider;
    provider->resize = resize;
    provider->remove = remove_instance;
    provider->unmark = NULL; /* A Machine is marked only together with a write that succeeds. */
}
