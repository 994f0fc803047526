#!/usr/bin/env python3
"""Stands in for the machine controllers, the cloud and the kubelets of a local control plane.

It turns the replicas of every node group into Machines and Ready Nodes, removes them when replicas
fall, marks bound pods Running and Ready, and finishes the deletion of terminating pods.
"""
import argparse
import dataclasses
import secrets
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

from stand_in_api import Api, ApiError, Object
from stand_in_objects import (PROVIDER_PREFIX, REVISION, api_group_of, failure_status,
                              is_marked_for_deletion, is_owned_by, new_machine, new_machine_set,
                              new_node, provider_id, running_pod_status, running_status)

GROUP_KINDS = ("MachineDeployment", "MachineSet", "MachinePool")
API_GROUPS = ("cluster.x-k8s.io", "machine.openshift.io")


@dataclass
class Cue:
    """How one group misbehaves."""
    delay: float = 0                    # seconds from a Machine to its Node
    never_register: bool = False        # Machines get no Node
    never_ready: bool = False           # Nodes register, but are not Ready
    fail_to_create: bool = False        # Machines fail, as in a stock-out
    no_machines: bool = False           # nothing fills the replicas
    remove_wrong_machine: bool = False  # Machines that bear the delete annotation go last
    machineless: bool = False           # a MachinePool has Nodes, but no Machines
    allocatable: dict[str, str] = field(default_factory=dict)  # in place of what is declared


def name_of(item: Object) -> str:
    return str(item["metadata"]["name"])


def has_failed(machine: Object) -> bool:
    status = machine.get("status", {})
    return status.get("phase") == "Failed" or "deprecated" in status


def has_node(machine: Object) -> bool:
    return "nodeRef" in machine.get("status", {})


class StandIn:
    """Call `step` for one round, or use `with` to have a thread make rounds.

    `cues` is keyed by the name of a group, or of one Machine, and may be changed at any time.
    `removed` lists the Nodes that were removed, in order.
    """

    def __init__(self, api: Api, cues: dict[str, Cue] | None = None, management: Api | None = None,
                 api_groups: tuple[str, ...] = API_GROUPS) -> None:
        self.workload = api
        self.management = management or api
        self.cues = cues or {}
        self.removed: list[str] = []
        self._api_versions = [group["preferredVersion"]["groupVersion"]
                              for group in self.management.call("GET", "/apis")["groups"]
                              if group["name"] in api_groups]
        self._first_seen: dict[str, float] = {}
        self._stopping = threading.Event()
        self._failure: Exception | None = None

    def __enter__(self) -> "StandIn":
        self._stopping.clear()
        self._thread = threading.Thread(target=self._run_and_keep_failure, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()
        if self._failure:
            raise self._failure

    def run(self, interval: float = 0.2) -> None:
        while not self._stopping.wait(interval):
            self.step()

    def step(self) -> None:
        for part in (self.step_machines, self.step_pods):
            try:
                part()
            except ApiError as error:
                # Another writer came between a read and a write; the next round sees the result.
                if error.status not in (404, 409):
                    raise

    def step_machines(self) -> None:
        for api_version in self._api_versions:
            # Groups are read first, so that a Machine marked before replicas fell is seen marked.
            deployments, sets, pools = (self._list(api_version, kind) for kind in GROUP_KINDS)
            machines = self._list(api_version, "Machine")
            for deployment in deployments:
                owned = [each for each in sets if is_owned_by(each, deployment)]
                sets = [each for each in sets if each not in owned]
                self._scale_deployment(deployment, owned, machines)
            for machine_set in sets:
                self._scale(machine_set, machine_set, machines)
            for pool in pools:
                self._scale_pool(pool, machines)
        self._remove_nodes_without_instance()

    def step_pods(self) -> None:
        for pod in self.workload.items("v1", "Pod", fieldSelector="spec.nodeName!="):
            if "deletionTimestamp" in pod["metadata"]:
                self.workload.delete(pod)
            elif pod["status"]["phase"] == "Pending":
                self.workload.patch_status(pod, running_pod_status())

    def _run_and_keep_failure(self) -> None:
        try:
            self.run()
        except Exception as failure:
            self._failure = failure

    def _cue(self, group: Object) -> Cue:
        return self.cues.get(name_of(group), Cue())

    def _list(self, api_version: str, kind: str) -> list[Object]:
        try:
            return self.management.items(api_version, kind)
        except ApiError as error:
            if error.status != 404:
                raise
            return []

    def _is_due(self, instance: str, cue: Cue) -> bool:
        now = time.monotonic()
        waited = now - self._first_seen.setdefault(instance, now)
        return waited >= cue.delay and not cue.never_register

    def _report_replicas(self, group: Object, count: int) -> None:
        if group.get("status", {}).get("replicas") != count:
            self.management.patch_status(group, {"replicas": count})

    def _scale_deployment(self, deployment: Object, sets: list[Object],
                          machines: list[Object]) -> None:
        """The newest MachineSet takes the replicas that older ones lack: a rollout stands still."""
        sets.sort(key=lambda each: int(each["metadata"].get("annotations", {}).get(REVISION, 0)))
        *older, newest = sets or [self.management.create(new_machine_set(deployment))]
        held = sum(each["spec"]["replicas"] for each in older)
        wanted = max(0, deployment["spec"].get("replicas", 0) - held)
        if newest["spec"]["replicas"] != wanted:
            newest = self.management.patch(newest, {"spec": {"replicas": wanted}})
        self._report_replicas(deployment, sum(len(self._scale(deployment, each, machines))
                                              for each in [*older, newest]))

    def _scale(self, group: Object, owner: Object, machines: list[Object]) -> list[Object]:
        """Brings the owner's Machines to its replicas, and returns them."""
        cue, wanted = self._cue(group), owner["spec"].get("replicas", 0)
        owned = [each for each in machines
                 if is_owned_by(each, owner) and "deletionTimestamp" not in each["metadata"]]
        owned.sort(key=lambda each: (is_marked_for_deletion(each) != cue.remove_wrong_machine,
                                     not has_node(each), each["metadata"]["creationTimestamp"]))
        while len(owned) > wanted:
            self.management.delete(owned.pop())
        while len(owned) < wanted and not cue.no_machines:
            owned.append(self.management.create(new_machine(owner)))
        owned = [self._provision(group, each, self.cues.get(name_of(each), cue)) for each in owned]
        self._report_replicas(owner, len(owned))
        return owned

    def _provision(self, group: Object, machine: Object, cue: Cue) -> Object:
        if has_node(machine) or has_failed(machine):
            return machine
        if cue.fail_to_create:
            return self.management.patch_status(machine, failure_status(machine))
        name = name_of(machine)
        if "providerID" not in machine["spec"]:
            self.management.patch(machine, {"spec": {"providerID": provider_id(name)}})
            machine = self.management.patch_status(machine, {"phase": "Provisioned"})
        if not self._is_due(name, cue):
            return machine
        self._register(group, name, machine, cue)
        return self.management.patch_status(machine, running_status(machine))

    def _register(self, group: Object, name: str, machine: Object | None, cue: Cue) -> None:
        node = new_node(name, group, self._infrastructure_status(group), machine,
                        ready=not cue.never_ready)
        node["status"]["allocatable"] |= cue.allocatable
        try:
            self.workload.call("POST", "/api/v1/nodes", node)
        except ApiError as error:
            if error.status != 409:
                raise

    def _scale_pool(self, pool: Object, machines: list[Object]) -> None:
        cue, listed = self._cue(pool), pool["spec"].get("providerIDList", [])
        if cue.machineless:
            wanted = pool["spec"].get("replicas", 0)
            ids = listed[:wanted]
            while len(ids) < wanted and not cue.no_machines:
                ids.append(provider_id(f"{name_of(pool)}-{secrets.token_hex(3)}"))
        else:
            ids = sorted(each["spec"]["providerID"] for each in self._scale(pool, pool, machines)
                         if "providerID" in each["spec"])
        if ids != listed:
            self.management.patch(pool, {"spec": {"providerIDList": ids or None}})
        if cue.machineless:
            present = {name_of(node) for node in self.workload.items("v1", "Node")}
            for name in (each.removeprefix(PROVIDER_PREFIX) for each in ids):
                if name not in present and self._is_due(name, cue):
                    self._register(pool, name, None, cue)
            self._report_replicas(pool, len(ids))

    def _infrastructure_status(self, group: Object) -> Object:
        reference = group["spec"]["template"]["spec"].get("infrastructureRef")
        if not reference:
            return {}
        api_group = reference.get("apiGroup") or api_group_of(reference)
        try:
            served = self.management.call("GET", f"/apis/{api_group}")
            template = self.management.get({
                "apiVersion": served["preferredVersion"]["groupVersion"], "kind": reference["kind"],
                "metadata": {"namespace": group["metadata"]["namespace"],
                             "name": reference["name"]}})
        except ApiError as error:
            if error.status != 404:
                raise
            return {}
        return dict(template.get("status", {}))

    def _remove_nodes_without_instance(self) -> None:
        """Touches only Nodes that a stand-in made. Their pods go with them."""
        nodes = [node for node in self.workload.items("v1", "Node")
                 if node["spec"].get("providerID", "").startswith(PROVIDER_PREFIX)]
        instances = set()
        for api_version in self._api_versions if nodes else []:
            for machine in self._list(api_version, "Machine"):
                instances.add(machine["spec"].get("providerID"))
            for pool in self._list(api_version, "MachinePool"):
                instances.update(pool["spec"].get("providerIDList", []))
        for node in nodes:
            if node["spec"]["providerID"] not in instances:
                self.workload.delete(node)
                selector = f"spec.nodeName={name_of(node)}"
                for pod in self.workload.items("v1", "Pod", fieldSelector=selector):
                    self.workload.delete(pod)
                self.removed.append(name_of(node))


SWITCHES = [each.name.replace("_", "-") for each in dataclasses.fields(Cue) if each.type is bool]


def parse_cue(text: str) -> tuple[str, Cue]:
    group, _, words = text.partition(":")
    cue = Cue()
    for word in words.split(","):
        key, _, value = word.partition("=")
        if word in SWITCHES:
            setattr(cue, word.replace("-", "_"), True)
        elif key == "delay":
            cue.delay = float(value)
        elif key.startswith("allocatable.") and value:
            cue.allocatable[key.removeprefix("allocatable.")] = value
        else:
            raise argparse.ArgumentTypeError(f'"{word}" is not a cue')
    return group, cue


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kubeconfig", type=Path, help="as tools/control-plane wrote it")
    parser.add_argument("--management", type=Path, metavar="KUBECONFIG",
                        help="a separate control plane that holds the Machines")
    parser.add_argument("--api-group", action="append", metavar="GROUP",
                        help=f"where the Machines are; by default {' and '.join(API_GROUPS)}")
    parser.add_argument("--cue", type=parse_cue, action="append", default=[],
                        metavar="NAME:CUE,...",
                        help="how the group of that name misbehaves: delay=SECONDS, "
                             f"allocatable.RESOURCE=QUANTITY, {', '.join(SWITCHES)}")
    parser.add_argument("--once", action="store_true", help="make one round and exit")
    flags = parser.parse_args()
    try:
        stand_in = StandIn(Api(flags.kubeconfig, "stand-in"), dict(flags.cue),
                           flags.management and Api(flags.management, "stand-in"),
                           tuple(flags.api_group or API_GROUPS))
        if flags.once:
            stand_in.step()
        else:
            stand_in.run()
    except (ApiError, OSError, ValueError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
