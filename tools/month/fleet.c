/* The groups, and what Cluster API and a cloud would do about their targets. */
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "objects.h"

#define UPSTREAM(key, value) "'capacity.cluster-autoscaler.kubernetes.io/" key "': '" value "'"
#define OPENSHIFT(key, value) "'machine.openshift.io/" key "': '" value "'"
#define GENERAL UPSTREAM("cpu", "8") "," UPSTREAM("memory", "32Gi")

enum {
    FIRST_FAILURE = 5, /* counting the Machines made since the start */
    MACHINES_PER_FAILURE = 150,
    MACHINES_PER_LOSS = 400,
};

/* Nodes have a little less memory than is declared, as real ones do. */
/* clang-format off */
static const SimGroup GROUPS[] = {
    {"general-a", "general", "a", {8000, 31800}, GENERAL, 10, 120, 42, 3 * MINUTE},
    {"general-b", "general", "b", {8000, 31800}, GENERAL, 10, 120, 42, 3 * MINUTE},
    {"general-c", "general", "c", {8000, 31800}, GENERAL, 10, 120, 42, 3 * MINUTE},
    {"memory", "memory", "a", {8000, 56000},
     UPSTREAM("cpu", "8") "," UPSTREAM("memory", "64Gi") "," OPENSHIFT("memoryMb", "57344"),
     2, 40, 12, 3 * MINUTE},
    {"batch", "batch", "b", {16000, 63900},
     OPENSHIFT("vCPU", "16") "," OPENSHIFT("memoryMb", "65536"),
     0, 40, 0, 2 * MINUTE},
    {"gpu", "gpu", "c", {16000, 63900, 4},
     OPENSHIFT("vCPU", "16") "," OPENSHIFT("memoryMb", "65536") "," OPENSHIFT("GPU", "4"),
     0, 4, 0, 7 * MINUTE},
};
/* clang-format on */

static void publish_group(SimCluster *cluster, const SimGroup *group) {
    cluster_publish(cluster, object_of_group(group));
    cluster_publish(cluster, object_of_machine_set(group));
}

static SimMachine *add_machine(SimCluster *cluster, SimGroup *group, int64_t created_at) {
    SimMachine *machine = memory_zeroed(sizeof *machine);
    *machine = (SimMachine){group, .created_at = created_at};
    snprintf(machine->name, sizeof machine->name, "%s-%05" PRIx64, group->name,
             ++cluster->machines_made);
    LIST_PUSH(&cluster->arena, cluster->machines, machine);
    cluster_publish(cluster, object_of_machine(machine));
    return machine;
}

static void register_node(SimCluster *cluster, SimMachine *machine, int64_t at) {
    machine->stage = MACHINE_RUNNING;
    machine->node = object_of_node(machine, at);
    machine->free = allocatable_of(machine->group);
    cluster_publish(cluster, object_of_machine(machine));
    cluster_publish(cluster, json_deep_copy(machine->node));
    workloads_enter_node(cluster, machine);
}

static void finish_booting(SimCluster *cluster, SimMachine *machine) {
    if (machine->will_fail) {
        machine->stage = MACHINE_FAILED;
        cluster_publish(cluster, object_of_machine(machine));
    } else if (machine->will_be_lost) {
        machine->stage = MACHINE_LOST;
    } else {
        register_node(cluster, machine, cluster->now - cluster_roll(MINUTE / 2));
    }
}

static void delete_machine(SimCluster *cluster, SimMachine *machine) {
    workloads_leave_node(cluster, machine);
    cluster_publish_deletion(cluster, object_of_machine(machine));
    if (machine->node)
        cluster_publish_deletion(cluster, machine->node);
    free(machine);
}

static void advance_machines(SimCluster *cluster) {
    size_t kept = 0;
    FOR_EACH (SimMachine *, each, cluster->machines) {
        SimMachine *machine = *each;
        if (machine->stage == MACHINE_DELETING) {
            delete_machine(cluster, machine);
            continue;
        }
        cluster->machines.items[kept++] = machine;
        if (machine->is_marked) {
            machine->stage = MACHINE_DELETING;
            machine->deleting_at = cluster->now - MINUTE / 2;
            cluster_publish(cluster, object_of_machine(machine));
        } else if (machine->stage == MACHINE_BOOTING &&
                   cluster->now >= machine->created_at + machine->group->boot_seconds) {
            finish_booting(cluster, machine);
        }
    }
    cluster->machines.count = kept;
}

static void fill_target(SimCluster *cluster, SimGroup *group) {
    static int64_t ordered;
    int64_t missing = group->target_size;
    FOR_EACH (SimMachine *, machine, cluster->machines)
        missing -= (*machine)->group == group && (*machine)->stage != MACHINE_DELETING;
    for (; missing > 0; missing--) {
        SimMachine *machine = add_machine(cluster, group, cluster->now - MINUTE);
        ordered++;
        machine->will_fail = ordered % MACHINES_PER_FAILURE == FIRST_FAILURE;
        machine->will_be_lost = ordered % MACHINES_PER_LOSS == 0;
    }
}

void fleet_start(SimCluster *cluster) {
    for (size_t i = 0; i < COUNT_OF(GROUPS); i++)
        LIST_PUSH(&cluster->arena, cluster->groups, GROUPS[i]);
    FOR_EACH (SimGroup, group, cluster->groups) {
        group->min_size = cluster_scale(cluster, group->min_size);
        group->max_size = cluster_scale(cluster, group->max_size);
        group->target_size = cluster_scale(cluster, group->target_size);
        publish_group(cluster, group);
        for (int64_t i = 0; i < group->target_size; i++)
            register_node(cluster, add_machine(cluster, group, cluster->now - DAY),
                          cluster->now - DAY + group->boot_seconds);
    }
}

void fleet_advance(SimCluster *cluster) {
    advance_machines(cluster);
    FOR_EACH (SimGroup, group, cluster->groups)
        fill_target(cluster, group);
}

void fleet_resize(SimCluster *cluster, SimGroup *group, int64_t delta, const char *decision_uid) {
    group->target_size += delta;
    group->generation++;
    group->last_decision = arena_copy(&cluster->arena, decision_uid);
    publish_group(cluster, group);
}

SimMachine *fleet_find(const SimCluster *cluster, const char *name) {
    FOR_EACH (SimMachine *, machine, cluster->machines)
        if (text_equal((*machine)->name, name))
            return *machine;
    return NULL;
}
