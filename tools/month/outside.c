#include "outside.h"

#include <string.h>

#include "../../tests/in_process/simulation/template.h"
#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "kube/list.h"
#include "model/marks.h"
#include "model/reasons.h"
#include "objects.h"
#include "observe/ingest.h"
#include "observe/workload.h"
#include "provider/clusterapi/clusterapi.h"
#include "sql.h"

enum {
    HTTP_SUCCESS = 200
};

static struct KubeClient {
    World *world;
    KindFinder provider_kinds;
    long last_status;
} server;

/* Time and chance ---------------------------------------------------------------------------- */

int64_t clock_now(void) {
    return server.world->now;
}

void clock_sleep_ms(int64_t milliseconds) {
    server.world->now += milliseconds / 1000;
}

int64_t random_integer(void) {
    return world_roll(INT64_C(1) << 53);
}

/* Reading ------------------------------------------------------------------------------------ */

const char *workload_identify(KubeClient *client, Arena *arena, Error *error) {
    if (!client->world->is_unreachable)
        return "00000000-0000-4000-8000-000000000000";
    error_set(error, ERROR_FAILED, "could not get the namespace kube-system: HTTP 503");
    return NULL;
}

static bool stage_news(Staging *staging, json_t *object, bool has_gone, Error *error) {
    const TextPair api = text_cut(&staging->arena, json_text_at(object, "apiVersion"), '/');
    const char *api_group = api.after ? api.before : "", *name = json_text_at(object, "kind");
    const Kind *kind = workload_find_kind(api_group, name);
    Kind of_provider;
    if (!kind &&
        !server.provider_kinds.find(server.provider_kinds.context, api_group, name, &of_provider))
        return error_failed(error, "no pass reads a %s", name);
    return ingest_change(staging, kind ? kind : &of_provider, object, has_gone, error);
}

/* Every kind is caught up, as if by a watch. */
bool workload_observe(KubeClient *client, Reader *reader, WorkloadOptions options, Error *error) {
    Staging *staging = reader_staging(reader);
    for (Query *row = db_query(staging->db, "SELECT api_group, kind FROM known_kinds");
         query_next(row);)
        staging_keep(staging, (Stock){row_text(row, "api_group"), row_text(row, "kind")});
    size_t i;
    json_t *item;
    json_array_foreach (client->world->news, i, item)
        if (!stage_news(staging, json_array_get(item, 0), json_is_true(json_array_get(item, 1)),
                        error))
            return false;
    json_array_clear(client->world->news);
    return true;
}

static bool observe_nothing_more(Provider *provider, Reader *reader, Error *error) {
    return true;
}

/* The pods of one node, for a drain. */
bool kube_list(const KubeFeed *feed, Error *error) {
    const SimMachine *machine = fleet_find(server.world, strchr(feed->field_selector, '=') + 1);
    bool ok = true;
    FOR_EACH (SimPod *, pod, server.world->pods) {
        if (!ok || !machine || (*pod)->machine != machine)
            continue;
        json_t *object = object_of_pod(*pod);
        ok = feed->on_listed(feed->context, object, error);
        json_decref(object);
    }
    return ok;
}

long kube_last_status(const KubeClient *client) {
    return client->last_status;
}

static bool answer(KubeClient *client, bool is_found, const char *name, Error *error) {
    client->last_status = is_found ? HTTP_SUCCESS : HTTP_NOT_FOUND;
    return is_found || error_failed(error, "the simulated cluster has no %s", name);
}

static SimMachine *find_node(KubeClient *client, KubeTarget target, Error *error) {
    SimMachine *machine =
        text_equal(target.plural, "nodes") ? fleet_find(client->world, target.name) : NULL;
    return answer(client, machine && machine->node, target.name, error) ? machine : NULL;
}

json_t *kube_get(KubeClient *client, KubeTarget target, Error *error) {
    const SimMachine *machine = find_node(client, target, error);
    return machine ? json_deep_copy(machine->node) : NULL;
}

/* Writing ------------------------------------------------------------------------------------ */

json_t *kube_patch(KubeClient *client, KubeTarget target, json_t *patch, Error *error) {
    SimMachine *machine = find_node(client, target, error);
    if (machine) {
        json_t *patched = template_merge(machine->node, patch);
        json_decref(machine->node);
        machine->node = patched;
        const json_t *taints = json_at(machine->node, "spec", "taints");
        machine->is_hard_tainted = json_find(taints, "key", HARD_TAINT);
        machine->is_soft_tainted = json_find(taints, "key", SOFT_TAINT);
        world_publish(client->world, json_deep_copy(machine->node));
    }
    json_decref(patch);
    return machine ? json_incref(machine->node) : NULL;
}

bool kube_call(KubeClient *client, const KubeCall *call, Error *error) {
    if (!answer(client, text_ends_with(call->path, "/eviction"), call->path, error))
        return false;
    json_t *eviction = json_loads(call->body, 0, NULL);
    workloads_evict(client->world, json_text_at(eviction, "metadata", "name"));
    json_decref(eviction);
    return true;
}

static Outcome resize(Provider *provider, const Order *order, Arena *arena) {
    FOR_EACH (SimGroup, group, server.world->groups) {
        if (!text_equal(group->name, order->group->object.name))
            continue;
        fleet_resize(server.world, group, order->delta, order->decision_uid);
        return (Outcome){OUTCOME_DONE, REASON_ACCEPTED, "the provider accepted the write",
                         group->generation + 1};
    }
    return (Outcome){OUTCOME_ABANDONED, REASON_GROUP_CHANGED, "the group has gone"};
}

static Outcome remove_instance(Provider *provider, const Order *order, Arena *arena) {
    fleet_find(server.world, order->instance->name)->is_marked = true;
    return resize(provider, order, arena);
}

/* A Machine is marked only together with a write that succeeds. */
static bool spare_nothing(Provider *provider, const Instance *instance, Error *error) {
    return true;
}

void outside_attach(Source *source, World *world) {
    server = (KubeClient){world, source->provider->kinds};
    source->client = &server;
    source->provider->observe = observe_nothing_more;
    source->provider->resize = resize;
    source->provider->remove = remove_instance;
    source->provider->spare = spare_nothing;
}
