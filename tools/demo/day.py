"""Plays a day of the example cluster into a database.

Every plan comes from the real program, which is given a snapshot and a time. This file stands in
for the rest of a cluster: it carries each plan out, starts nodes, and schedules pods.
"""
import itertools
import json
import subprocess
import sys
from dataclasses import dataclass
from datetime import datetime, timedelta

import example
from example import GROUPS, LOGS, WORKLOADS, Group, Json, Workload

MIDNIGHT = datetime(2026, 3, 2)
STEP = timedelta(minutes=10)
BOOT_TIME = timedelta(minutes=12)
OUTAGE_HOURS = (5.2, 6)  # no pass runs


@dataclass(eq=False)
class Machine:
    name: str
    group: Group
    created: datetime


@dataclass(eq=False)
class Pod:
    name: str
    workload: Workload
    created: datetime
    machine: Machine | None = None


def rfc3339(time: datetime) -> str:
    return time.isoformat() + "Z"


class Cluster:
    def __init__(self) -> None:
        self.serials = itertools.count(1)
        self.machines: list[Machine] = []
        self.pods: list[Pod] = []
        self.now = MIDNIGHT - timedelta(hours=6)
        self.add_machines(GROUPS[0], 2)
        self.add_machines(GROUPS[2], 2)

    def add_machines(self, group: Group, count: int) -> None:
        self.machines += [Machine(f"{group.name}-{next(self.serials)}", group, self.now)
                          for _ in range(count)]

    def has_node(self, machine: Machine) -> bool:
        return self.now >= machine.created + BOOT_TIME

    def scale_workloads(self, hour: float) -> None:
        """Like a ReplicaSet, it deletes the newest pods first."""
        for workload in WORKLOADS:
            own = [pod for pod in self.pods if pod.workload is workload]
            wanted = workload.replicas(hour)
            self.pods = [pod for pod in self.pods if pod not in own[wanted:]]
            self.pods += [Pod(f"{workload.name}-{next(self.serials)}", workload,
                              self.now - STEP / 2) for _ in range(wanted - len(own))]

    def fits(self, workload: Workload, machine: Machine) -> bool:
        group = machine.group
        load = [LOGS, workload] + [pod.workload for pod in self.pods if pod.machine is machine]
        return (self.has_node(machine) and workload.lifecycle in (None, group.lifecycle)
                and sum(each.millicores for each in load) <= 1000 * group.cores
                and sum(each.memory_mib for each in load) <= 1024 * group.memory_gib)

    def schedule(self) -> None:
        """Large pods first, each on the oldest node that has room."""
        for pod in sorted(self.pods, key=lambda pod: -pod.workload.millicores):
            pod.machine = pod.machine or next(
                (machine for machine in self.machines if self.fits(pod.workload, machine)), None)

    def carry_out(self, decision: Json) -> None:
        if decision["delta"] > 0:
            group = next(group for group in GROUPS if group.id == decision["node_group"])
            self.add_machines(group, decision["delta"])
            return
        self.machines = [machine for machine in self.machines if machine.name != decision["node"]]
        for pod in self.pods:
            if pod.machine not in self.machines:
                pod.machine = None

    def snapshot(self) -> Json:
        objects = example.fixed_objects()
        for group in GROUPS:
            replicas = sum(machine.group is group for machine in self.machines)
            objects.append(example.group_object(group, replicas))
        for machine in self.machines:
            name, created = machine.name, rfc3339(machine.created)
            objects.append(
                example.machine_object(machine.group, name, created, self.has_node(machine)))
            if self.has_node(machine):
                objects.append(example.node_object(machine.group, name, created))
                objects.append(example.pod_object(LOGS, f"logs-{name}", created, name))
        for workload in WORKLOADS:
            replicas = sum(pod.workload is workload for pod in self.pods)
            objects.append(example.replica_set_object(workload, replicas))
        objects += [example.pod_object(pod.workload, pod.name, rfc3339(pod.created),
                                       pod.machine.name if pod.machine else None)
                    for pod in self.pods]
        return {"apiVersion": "v1", "kind": "List", "items": objects}


def plan(program: str, database: str, cluster: Cluster) -> list[Json]:
    result = subprocess.run(
        [program, "reconcile", f"--db={database}", "--from=-", f"--now={rfc3339(cluster.now)}",
         "--expander=priority,least-waste", "--output=json"],
        input=json.dumps(cluster.snapshot()), stdout=subprocess.PIPE, text=True, check=True)
    decisions: list[Json] = json.loads(result.stdout)["decisions"]
    return decisions


def main(program: str, database: str) -> None:
    cluster = Cluster()
    passes = decisions = 0
    for step in range(timedelta(days=1) // STEP):
        cluster.now = MIDNIGHT + step * STEP
        hour = step * STEP / timedelta(hours=1)
        cluster.scale_workloads(hour)
        cluster.schedule()
        if OUTAGE_HOURS[0] <= hour < OUTAGE_HOURS[1]:
            continue
        passes += 1
        for decision in plan(program, database, cluster):
            cluster.carry_out(decision)
            decisions += 1
    print(f"{passes} passes made {decisions} decisions.")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(f"usage: {sys.argv[0]} PROGRAM DATABASE")
    main(*sys.argv[1:])
