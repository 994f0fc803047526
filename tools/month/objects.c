#include "objects.h"

#include <string.h>

#include "../../tests/in_process/simulation/template.h"
#include "base/clock.h"
#include "base/digest.h"
#include "base/text.h"
#include "model/marks.h"
#include "provider/clusterapi/clusterapi.h"

#define MACHINES_API CLUSTER_API_GROUP "/v1beta1"
#define BOUND CLUSTER_API_GROUP "/cluster-api-autoscaler-node-group-"

enum {
    RESERVED_MILLICORES = 90,
    RESERVED_MEBIBYTES = 1500
};

/* Takes ownership of the patch. */
static json_t *with(json_t *object, json_t *patch) {
    json_object_update_recursive(object, patch);
    json_decref(patch);
    return object;
}

static json_t *named(const char *api, const char *kind, const char *namespace, const char *name) {
    Arena scratch = {0};
    const char *hex = digest_hex(&scratch, digest_of(arena_format(&scratch, "%s/%s", kind, name)));
    json_t *object = template_parse("{'apiVersion': '%s', 'kind': '%s', 'metadata': {'name': '%s',"
                                    " 'uid': '%.8s-%.4s-%.4s-%.4s-%.12s'}}",
                                    api, kind, name, hex, hex + 8, hex + 12, hex + 16, hex + 20);
    json_put_text(json_at(object, "metadata"), "namespace", namespace);
    arena_free(&scratch);
    return object;
}

static json_t *dated(json_t *object, int64_t created_at, int64_t deleting_at) {
    Arena scratch = {0};
    json_t *metadata = json_at(object, "metadata");
    json_put_text(metadata, "creationTimestamp", clock_format_time(&scratch, created_at));
    if (deleting_at)
        json_put_text(metadata, "deletionTimestamp", clock_format_time(&scratch, deleting_at));
    arena_free(&scratch);
    return object;
}

static json_t *owned(json_t *object, const char *kind, const char *name) {
    return with(object, template_parse("{'metadata': {'ownerReferences':"
                                       " [{'kind': '%s', 'name': '%s', 'controller': true}]}}",
                                       kind, name));
}

static json_t *quantities_of(SimResources room) {
    json_t *quantities = template_parse("{'cpu': '" NUMBER "m', 'memory': '" NUMBER "Mi'}",
                                        room.millicores, room.mebibytes);
    return room.gpus
               ? with(quantities, template_parse("{'nvidia.com/gpu': '" NUMBER "'}", room.gpus))
               : quantities;
}

static json_t *scaled(const SimGroup *group, const char *kind) {
    return with(named(MACHINES_API, kind, "fleet", group->name),
                template_parse("{'spec': {'clusterName': 'prod', 'replicas': " NUMBER "},"
                               " 'status': {'replicas': " NUMBER "}}",
                               group->target_size, group->target_size));
}

json_t *object_of_group(const SimGroup *group) {
    json_t *object =
        with(scaled(group, "MachineDeployment"),
             template_parse("{'metadata': {'generation': " NUMBER ", 'annotations': {%s,"
                            " '" BOUND "min-size': '" NUMBER "', '" BOUND "max-size': '" NUMBER "',"
                            " 'capacity.cluster-autoscaler.kubernetes.io/labels':"
                            " 'pool=%s,topology.kubernetes.io/zone=%s'}}}",
                            group->generation + 1, group->declared, group->min_size,
                            group->max_size, group->pool, group->zone));
    json_put_text(json_at(object, "metadata", "annotations"), DECISION_ANNOTATION,
                  group->last_decision);
    return object;
}

json_t *object_of_machine_set(const SimGroup *group) {
    return owned(scaled(group, "MachineSet"), "MachineDeployment", group->name);
}

json_t *object_of_machine(const SimMachine *machine) {
    json_t *object = with(named(MACHINES_API, "Machine", "fleet", machine->name),
                          template_parse("{'spec': {'clusterName': 'prod'}}"));
    if (machine->node)
        with(object, template_parse("{'spec': {'providerID': 'example:///%s'},"
                                    " 'status': {'phase': 'Running', 'nodeRef': {'name': '%s'}}}",
                                    machine->name, machine->name));
    else if (machine->stage == MACHINE_FAILED)
        with(object,
             template_parse("{'status': {'phase': 'Failed',"
                            " 'failureMessage': 'the zone is out of this type of instance'}}"));
    return dated(owned(object, "MachineSet", machine->group->name), machine->created_at,
                 machine->deleting_at);
}

SimResources allocatable_of(const SimGroup *group) {
    return (SimResources){group->capacity.millicores - RESERVED_MILLICORES,
                          group->capacity.mebibytes - RESERVED_MEBIBYTES, group->capacity.gpus};
}

json_t *object_of_node(const SimMachine *machine, int64_t created_at) {
    const SimGroup *group = machine->group;
    json_t *node = with(
        named("v1", "Node", NULL, machine->name),
        template_parse("{'metadata': {'annotations': {}, 'labels': {'kubernetes.io/hostname': '%s',"
                       "  'kubernetes.io/os': 'linux', 'kubernetes.io/arch': 'amd64', 'pool': '%s',"
                       "  'topology.kubernetes.io/zone': '%s',"
                       "  'failure-domain.beta.kubernetes.io/zone': '%s'}},"
                       " 'spec': {'providerID': 'example:///%s'},"
                       " 'status': {'capacity': {'pods': '110'}, 'allocatable': {'pods': '110'},"
                       "  'conditions': [{'type': 'Ready', 'status': 'True'}]}}",
                       machine->name, group->pool, group->zone, group->zone, machine->name));
    with(json_at(node, "status", "capacity"), quantities_of(group->capacity));
    with(json_at(node, "status", "allocatable"), quantities_of(allocatable_of(group)));
    return dated(node, created_at, 0);
}

json_t *object_of_namespace(const char *name) {
    return named("v1", "Namespace", NULL, name);
}

const char *controller_name(Arena *arena, const SimWorkload *workload, int64_t revision) {
    if (text_equal(workload->kind, "DaemonSet"))
        return workload->name;
    const Digest hash = digest_of(arena_format(arena, "%s " NUMBER, workload->name, revision));
    return arena_format(arena, "%s-%.10s", workload->name, digest_hex(arena, hash));
}

static json_t *pod_template(const SimWorkload *workload) {
    json_t *pod = json_pack("{s{s{ss}} s{s[{ss s{so}}]}}", "metadata", "labels", "app",
                            workload->name, "spec", "containers", "name", "main", "resources",
                            "requests", quantities_of(workload->requests));
    if (workload->pool)
        with(pod, template_parse("{'spec': {'nodeSelector': {'pool': '%s'}}}", workload->pool));
    if (workload->keeps_local_data)
        with(pod, template_parse("{'spec': {'volumes': [{'name': 'data', 'emptyDir': {}}]}}"));
    if (workload->refuses_eviction)
        with(pod, template_parse("{'metadata': {'annotations':"
                                 " {'" AUTOSCALER_DOMAIN "safe-to-evict': 'false'}}}"));
    return pod;
}

json_t *object_of_controller(const SimWorkload *workload) {
    Arena scratch = {0};
    json_t *object =
        named(text_equal(workload->kind, "Job") ? "batch/v1" : "apps/v1", workload->kind,
              workload->namespace, controller_name(&scratch, workload, workload->revision));
    arena_free(&scratch);
    return with(object, json_pack("{s{sI so}}", "spec", "replicas", (json_int_t)workload->wanted,
                                  "template", pod_template(workload)));
}

json_t *object_of_budget(const SimWorkload *workload) {
    return with(named("policy/v1", "PodDisruptionBudget", workload->namespace, workload->name),
                template_parse("{'spec': {'selector': {'matchLabels': {'app': '%s'}}},"
                               " 'status': {'disruptionsAllowed': 0}}",
                               workload->name));
}

json_t *object_of_pod(const SimPod *pod) {
    Arena scratch = {0};
    const SimWorkload *workload = pod->workload;
    const char *owner = controller_name(&scratch, workload, pod->revision);
    json_t *object =
        with(named("v1", "Pod", workload->namespace, pod->name), pod_template(workload));
    owned(object, workload->kind, owner);
    if (text_equal(workload->kind, "ReplicaSet"))
        json_put_text(json_at(object, "metadata", "labels"), "pod-template-hash",
                      strrchr(owner, '-') + 1);
    if (pod->machine)
        with(object, template_parse("{'spec': {'nodeName': '%s'}, 'status': {'phase': 'Running',"
                                    " 'conditions': [{'type': 'Ready', 'status': 'True'}]}}",
                                    pod->machine->name));
    else
        with(object, template_parse("{'status': {'phase': 'Pending', 'conditions':"
                                    " [{'type': 'PodScheduled', 'status': 'False',"
                                    " 'reason': 'Unschedulable'}]}}"));
    arena_free(&scratch);
    return dated(object, pod->created_at, pod->deleting_at);
}
