#include "network.h"
#include "rules/rules.h"

#define NOT_READY_TAINT "node.kubernetes.io/not-ready"
#define CAPACITY_KEY "capacity.cluster-autoscaler.kubernetes.io/"
#define OWNER "'ownerReferences': [{'kind': '%s', 'name': '%s', 'controller': true}]"

bool fleet_has_machines(const SimGroup *group) {
    return group->machines == &world.machines;
}

Object *fleet_create_group_object(Shelf *shelf, const SimGroup *group, const char *cluster) {
    return object_create(
        shelf, "fleet", group->name,
        template_parse("{'metadata': {'annotations': {'" MIN_SIZE_KEY "': '" NUMBER "',"
                       "  '" MAX_SIZE_KEY "': '" NUMBER "', '" CAPACITY_KEY "cpu': '" NUMBER "m',"
                       "  '" CAPACITY_KEY "memory': '16Gi', '" CAPACITY_KEY "labels': 'pool=%s'}},"
                       " 'spec': {'clusterName': '%s', 'replicas': " NUMBER "}}",
                       group->min_size, group->max_size, group->millicores, group->pool, cluster,
                       roll_between(group->min_size, one_in(2) ? 2 : group->max_size)));
}

void fleet_publish_bounds(SimGroup *group) {
    object_patch(group->object,
                 "{'metadata': {'annotations':"
                 " {'" MIN_SIZE_KEY "': '" NUMBER "', '" MAX_SIZE_KEY "': '" NUMBER "%s'}}}",
                 group->min_size, group->max_size, group->has_bad_bounds ? " or so" : "");
}

static void add_set(SimGroup *group) {
    group->set = object_create(
        &world.machine_sets, "fleet", world_new_name(group->name),
        template_parse("{'metadata': {" OWNER ", 'annotations':"
                       "  {'machinedeployment.clusters.x-k8s.io/revision': '" NUMBER "'}},"
                       " 'spec': {'clusterName': 'prod', 'replicas': 0}}",
                       "MachineDeployment", group->name, ++group->revision));
    group->set->group = group;
}

void fleet_add_group(SimGroup *group) {
    Shelf *shelf = one_in(10) ? &world.pools : one_in(4) ? &world.machine_sets : &world.deployments;
    group->machines = shelf == &world.pools ? &world.pool_instances : &world.machines;
    group->set = group->object = fleet_create_group_object(shelf, group, "prod");
    group->object->group = group;
    if (shelf == &world.deployments)
        add_set(group);
}

void fleet_begin_rollout(SimGroup *group) {
    object_patch(group->object, "{'spec': {'template': {'spec': {'version': 'v" NUMBER "'}}}}",
                 group->revision);
    group->old_set = group->set;
    add_set(group);
    group->rollout_version = world.version;
}

/* Machines and nodes ------------------------------------------------------------------------- */

static void create_machine(SimGroup *group, Object *set) {
    Object *machine = object_create(group->machines, "fleet", world_new_name(group->name),
                                    template_parse("{'metadata': {" OWNER "},"
                                                   " 'spec': {'clusterName': 'prod'}}",
                                                   set->shelf->kind, set->name));
    trace("%s is created", machine->name);
    machine->group = group;
    machine->owner = set;
    machine->due_at = world.now + roll_between(20 * SECOND, 100 * SECOND);
    if (world.now < group->out_of_stock_until)
        machine->fate = FATE_FAILS;
    else if (fault_strikes(FAULT_NEVER_REGISTERS, machine->name))
        machine->fate = FATE_LOST;
    else if (fault_strikes(FAULT_REGISTERS_LATE, machine->name))
        machine->due_at += roll_between(3 * MINUTE, 6 * MINUTE);
}

void fleet_delete_machine(Object *machine) {
    trace("%s is being deleted", machine->name);
    object_begin_deleting(machine, 0);
    machine->due_at = world.now + roll_between(2 * SECOND, 90 * SECOND);
    if (!machine->node || !machine->node->json)
        return;
    object_patch(machine->node, "{'spec': {'unschedulable': true}}");
    for (Object *pod = first_on(&world.pods); pod; pod = next_after(pod))
        if (pod->node == machine->node && pod->bound_version && !pod->workload->is_daemon)
            workloads_end_pod(pod);
}

void fleet_set_ready(Object *node, bool ready) {
    trace("%s is %s", node->name, ready ? "ready" : "not ready");
    object_patch(node, "{'status': {'conditions': [{'type': 'Ready', 'status': '%s'}]}}",
                 ready ? "True" : "False");
    node_set_taint(node, NOT_READY_TAINT, ready ? NULL : "NoSchedule");
}

static void register_node(Object *machine) {
    SimGroup *group = machine->group;
    const char *room = arena_format(
        &world.arena, "{'cpu': '" NUMBER "m', 'memory': '16Gi', 'pods': '110'}", group->millicores);
    Object *node = object_create(
        &world.nodes, NULL, machine->name,
        template_parse("{'metadata': {'labels': {'kubernetes.io/hostname': '%s', 'pool': '%s'}},"
                       " 'spec': {'providerID': 'sim:///%s',"
                       "  'taints': [{'key': '" NOT_READY_TAINT "', 'effect': 'NoSchedule'}]},"
                       " 'status': {'capacity': %s, 'allocatable': %s,"
                       "  'conditions': [{'type': 'Ready', 'status': 'False'}]}}",
                       machine->name, group->pool, machine->name, room, room));
    node->group = group;
    node->owner = machine;
    node->due_at = world.now + roll(20 * SECOND);
    machine->node = node;
    object_patch(machine,
                 "{'spec': {'providerID': 'sim:///%s'}, 'status': {'nodeRef': {'name': '%s'}}}",
                 machine->name, machine->name);
}

static bool is_hopeless(const Object *machine) {
    return machine->fate != FATE_SOUND ||
           (machine->node && (!machine->node->json || machine->node->due_at == NEVER));
}

static void step_machine(Object *machine) {
    const SimGroup *group = machine->group;
    if (is_deleting(machine->json)) {
        if (!world_has_reached(machine->due_at))
            return;
        if (machine->node && machine->node->json)
            object_delete(machine->node);
        object_delete(machine);
    } else if (is_hopeless(machine) && !world.is_stormy &&
               (group->old_set || !fleet_has_machines(group))) {
        /* An autoscaler may not remove these, so a health check does. */
        fleet_delete_machine(machine);
    } else if (!machine->node && machine->fate != FATE_LOST && world_has_reached(machine->due_at)) {
        if (machine->fate == FATE_SOUND) {
            register_node(machine);
            return;
        }
        object_patch(machine, "{'status': {'deprecated': {'v1beta1':"
                              " {'failureMessage': 'the zone is out of stock'}}}}");
        machine->due_at = NEVER;
    }
}

/* Sets and deployments ----------------------------------------------------------------------- */

/* The order of Cluster API's default deletion policy. */
static int urge_to_delete(const Object *machine) {
    if (annotation_of(machine->json, DELETE_KEY))
        return 2;
    return !machine->node || !is_ready(machine->node->json);
}

typedef struct {
    int64_t all, staying, ready, marked;
    Object *first_to_go;
} Members;

static Members members_of(const Object *set) {
    Members members = {0};
    for (Object *machine = first_on(set->group->machines); machine; machine = next_after(machine)) {
        members.all += machine->owner == set;
        if (machine->owner != set || is_deleting(machine->json))
            continue;
        members.staying++;
        members.ready += machine->node && is_ready(machine->node->json);
        members.marked += machine->other_mark_version > 0;
        if (!members.first_to_go || urge_to_delete(machine) > urge_to_delete(members.first_to_go))
            members.first_to_go = machine;
    }
    return members;
}

static void set_count(Object *object, const char *part, int64_t count) {
    if (json_integer_at(object->json, part, "replicas") != count)
        object_patch(object, "{'%s': {'replicas': " NUMBER "}}", part, count);
}

/* A Machine that is being deleted still holds its place. */
static int64_t step_set(Object *set) {
    const int64_t wanted = replicas_of(set->json);
    Members members = members_of(set);
    for (; members.first_to_go && members.staying > wanted; members = members_of(set)) {
        rules_check_victim(members.first_to_go);
        fleet_delete_machine(members.first_to_go);
    }
    for (; members.all < wanted; members.all++)
        create_machine(set->group, set);
    set_count(set, "status", members.all);
    return members.all;
}

/* With a surge of one. */
static void step_deployment(SimGroup *group) {
    const int64_t target = replicas_of(group->object->json);
    int64_t old = 0, machines = 0;
    if (group->old_set) {
        old = MIN(replicas_of(group->old_set->json), MAX(0, target - members_of(group->set).ready));
        set_count(group->old_set, "spec", old);
        machines = step_set(group->old_set);
        if (!old && !machines)
            group->old_set = NULL;
    }
    set_count(group->set, "spec", MIN(target, target + 1 - old));
    set_count(group->object, "status", machines + step_set(group->set));
}

static void publish_instances(Object *pool) {
    json_t *ids = json_array(), *patch = json_pack("{s{so}}", "spec", "providerIDList", ids);
    for (Object *each = first_on(&world.pool_instances); each; each = next_after(each))
        if (each->owner == pool)
            json_array_append_new(ids, json_sprintf("sim:///%s", each->name));
    object_merge(pool, patch);
    json_decref(patch);
}

static void step_group(SimGroup *group) {
    if (!world_has_reached(group->stalled_until))
        return;
    if (group->object->shelf == &world.deployments)
        step_deployment(group);
    else
        step_set(group->object);
    if (!fleet_has_machines(group))
        publish_instances(group->object);
    const Members members = members_of(group->set);
    if (!group->old_set && !members.marked && members.staying == replicas_of(group->object->json) &&
        !world.is_in_pass && !network_has_late_writes())
        group->is_disturbed = false;
}

void fleet_step(void) {
    FOR_EACH (SimGroup, group, world.groups)
        step_group(group);
    for (Object *machine = first_on(&world.machines); machine; machine = next_after(machine))
        step_machine(machine);
    for (Object *each = first_on(&world.pool_instances); each; each = next_after(each))
        step_machine(each);
    for (Object *node = first_on(&world.nodes); node; node = next_after(node))
        if (!is_ready(node->json) && world_has_reached(node->due_at))
            fleet_set_ready(node, true);
}
