"""Fills a control plane with nodes and pods, changes them, and undoes what an autoscaler did.

The API server makes the first pod of each workload, as the controller manager and then the kubelet
or scheduler would, so it has real defaults and two managers' managedFields. The other 99 are copies
of its stored bytes with their own name, UID, node, addresses and token volume, put straight into
etcd, which is many times faster. The server reads, caches and serves them like any others.
"""
import json
import time
import uuid
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple
from itertools import accumulate
from pathlib import Path
from typing import TypeVar

from bench import control_plane, nodes, pods
from bench.control_plane import BenchError
from bench.etcd import Etcd
from bench.pods import PODS_PER_WORKLOAD, Identity, Workload
from stand_in.api import Api, Object, path_to
from stand_in.objects import new_machine_set

PODS_PER_NODE = 30
PROTOBUF = "application/vnd.kubernetes.protobuf"
YOUNG_POD_SECONDS = 3  # Both autoscalers wait for pods under 2 s old, and ages are whole seconds.

Item = TypeVar("Item")
Result = TypeVar("Result")


def _in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    pool = ThreadPoolExecutor(6)
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(cancel_futures=True)


def _pod_key(name: str) -> str:
    return f"/registry/pods/{pods.NAMESPACE}/{name}"


def _pod_path(name: str = "") -> str:
    return path_to("v1", "Pod", pods.NAMESPACE, name)


def _copy_of(stored: bytes, uid: str, original: Identity, copy: Identity) -> bytes:
    """Protobuf prefixes each string with its length, so strings of equal length can be swapped."""
    for old, new in zip((uid, *astuple(original)), (str(uuid.uuid4()), *astuple(copy))):
        assert len(old) == len(new)
        if old:
            stored = stored.replace(old.encode(), new.encode())
    return stored


class Cluster:
    def __init__(self, folder: Path) -> None:
        self.kubeconfig = folder / "kubeconfig"
        self.node_count = 0
        self._controllers = Api(self.kubeconfig, "kube-controller-manager")
        self._kubelet = Api(self.kubeconfig, "kubelet")
        self._scheduler = Api(self.kubeconfig, "kube-scheduler")
        self._etcd = Etcd(control_plane.etcd_address(folder))
        # The node of each running pod, for each service oldest first.
        self._services: list[list[int]] = []
        self._changed_pods = self._replaced_services = 0

    # Nodes

    def grow(self, node_count: int) -> None:
        """Adds nodes up to this many, and fills every node with running pods."""
        if self.node_count == 0:
            self._add_groups()
        groups, machine_sets = self._groups(), self._machine_sets()

        def add_node(number: int) -> None:
            group = number % nodes.GROUPS
            machine = self._controllers.create(nodes.machine(number, machine_sets[group]))
            self._kubelet.call("POST", path_to("v1", "Node"),
                               nodes.node(number, groups[group], machine))

        _in_parallel(add_node, range(self.node_count, node_count))
        self.node_count = node_count
        size = node_count // nodes.GROUPS
        for item in groups + machine_sets:
            self._controllers.patch(item, {"spec": {"replicas": size}})
            self._controllers.patch_status(
                item, {"replicas": size, "readyReplicas": size, "availableReplicas": size})
        self.set_pods_per_node(PODS_PER_NODE)

    def nodes_ordered(self) -> int:
        return sum(int(group["spec"]["replicas"]) for group in self._groups()) - self.node_count

    def reset(self) -> None:
        """Takes back the orders, taints and other marks of either autoscaler."""
        size = self.node_count // nodes.GROUPS
        for group in self._groups():
            if group["spec"]["replicas"] != size or _unannotate(group):
                self._controllers.patch(group, {"spec": {"replicas": size}} | _unannotate(group))
        for node in self._controllers.items("v1", "Node"):
            if node["spec"].get("taints") or _unannotate(node):
                self._controllers.patch(node, {"spec": {"taints": None}} | _unannotate(node))
        self._controllers.delete({
            "apiVersion": "v1", "kind": "ConfigMap",
            "metadata": {"namespace": "kube-system", "name": "cluster-autoscaler-status"}})

    def _add_groups(self) -> None:
        self._controllers.create({"apiVersion": "v1", "kind": "Namespace",
                                  "metadata": {"name": nodes.NAMESPACE}})
        for number in range(nodes.GROUPS):
            self._controllers.create(nodes.machine_template(number))
            group = self._controllers.create(nodes.group(number))
            self._controllers.create(new_machine_set(group))

    def _groups(self) -> list[Object]:
        return self._controllers.items(nodes.CLUSTER_API, "MachineDeployment")

    def _machine_sets(self) -> list[Object]:
        return self._controllers.items(nodes.CLUSTER_API, "MachineSet")

    # Running pods

    def set_pods_per_node(self, count: int) -> None:
        """Adds services, each over as many nodes as it can be, or removes the newest."""
        wanted = self.node_count * count // PODS_PER_WORKLOAD
        self.remove([pods.service(number) for number in range(wanted, len(self._services))])
        del self._services[wanted:]

        held = [0] * self.node_count
        for places in self._services:
            for node in places:
                held[node] += 1
        room = [node for layer in range(count) for node in range(self.node_count)
                if held[node] <= layer]
        first_new = len(self._services)
        # Once pods have been replaced, some nodes hold more than `count`, and there is room over.
        del room[(wanted - first_new) * PODS_PER_WORKLOAD:]
        self._services += [room[start:start + PODS_PER_WORKLOAD]
                           for start in range(0, len(room), PODS_PER_WORKLOAD)]
        self._await_cache(_in_parallel(self._add_service, range(first_new, wanted)))

    def change_pods(self, share: float) -> None:
        """Turns running pods unready, as a failing probe does; other pods at each call."""
        services = len(self._services)
        count = round(services * PODS_PER_WORKLOAD * share)

        def fail_probe(turn: int) -> None:
            lap, index = divmod(turn // services, PODS_PER_WORKLOAD)
            name = pods.service(turn % services).pod_name(index)
            conditions = [{"type": kind, "status": str(lap % 2 == 1),
                           "lastTransitionTime": nodes.now()}
                          for kind in ("Ready", "ContainersReady")]
            self._kubelet.call("PATCH", f"{_pod_path(name)}/status",
                               {"status": {"conditions": conditions}},
                               "application/strategic-merge-patch+json")

        _in_parallel(fail_probe, range(self._changed_pods, self._changed_pods + count))
        self._changed_pods += count

    def replace_pods(self, share: float) -> None:
        """Replaces whole services, each new pod on the node after that of the old one."""
        count = max(1, round(self.node_count * PODS_PER_NODE * share / PODS_PER_WORKLOAD))
        numbers = [(self._replaced_services + turn) % len(self._services) for turn in range(count)]
        self._replaced_services += count
        self.remove([pods.service(number) for number in numbers])
        for number in numbers:
            self._services[number] = [(node + 1) % self.node_count
                                      for node in self._services[number]]
        self._await_cache(_in_parallel(self._add_service, numbers))

    def add_running(self, workloads: list[Workload]) -> None:
        """Deals their pods out to the nodes in turn."""
        def add(workload: Workload) -> int:
            start = starts[workload]
            return self._add_workload(workload, [
                pods.identity(workload, index, start + index, (start + index) % self.node_count)
                for index in range(workload.replicas)])

        starts = dict(zip(workloads, accumulate((each.replicas for each in workloads), initial=0)))
        self._await_cache(_in_parallel(add, workloads))

    def _add_service(self, number: int) -> int:
        workload = pods.service(number)
        return self._add_workload(workload, [
            pods.identity(workload, index, number * PODS_PER_WORKLOAD + index, node)
            for index, node in enumerate(self._services[number])])

    # Pending pods

    def add_pending(self, workloads: list[Workload]) -> None:
        """Returns once the pods are old enough to be given nodes."""
        def add(workload: Workload) -> int:
            return self._add_workload(
                workload, [pods.identity(workload, index) for index in range(workload.replicas)])

        self._await_cache(_in_parallel(add, workloads))
        time.sleep(YOUNG_POD_SECONDS)

    def remove(self, workloads: list[Workload]) -> None:
        def remove_one(workload: Workload) -> int:
            self.delete_owner(workload)
            return max(self._etcd.delete(_pod_key(workload.pod_name(index)))
                       for index in range(workload.replicas))

        self._await_cache(_in_parallel(remove_one, workloads))

    # One pod at a time, through the API server

    def add_owner(self, workload: Workload) -> str:
        return str(self._controllers.create(pods.controller(workload))["metadata"]["uid"])

    def delete_owner(self, workload: Workload) -> None:
        self._controllers.delete(pods.controller(workload))

    def add_pod(self, workload: Workload, owner_uid: str, who: Identity) -> Object:
        pod = self._create_pod(workload, owner_uid, who)
        if who.node_name:
            return self._kubelet.patch_status(pod, pods.running_status(workload, who))
        return self._scheduler.patch_status(pod, pods.unschedulable_status())

    def time_to_order(self, workload: Workload, owner_uid: str, who: Identity) -> float:
        """From before a new pod is marked unschedulable until a watch shows a group's new size."""
        watcher, path = Api(self.kubeconfig), path_to(nodes.CLUSTER_API, "MachineDeployment")
        groups = watcher.call("GET", path)
        sizes = {group["metadata"]["uid"]: group["spec"]["replicas"] for group in groups["items"]}
        version = groups["metadata"]["resourceVersion"]
        with watcher.send("GET", f"{path}?watch=1&resourceVersion={version}") as events:
            pod = self._create_pod(workload, owner_uid, who)
            start = time.perf_counter()
            self._scheduler.patch_status(pod, pods.unschedulable_status())
            for group in (json.loads(line)["object"] for line in events):
                if group["spec"]["replicas"] > sizes[group["metadata"]["uid"]]:
                    return time.perf_counter() - start
        raise BenchError("no node was ordered for a waiting pod")

    def _create_pod(self, workload: Workload, owner_uid: str, who: Identity) -> Object:
        return self._controllers.call("POST", _pod_path(), pods.pod(workload, owner_uid, who))

    def bind_pod(self, who: Identity) -> None:
        self._scheduler.call("POST", f"{_pod_path(who.name)}/binding", {
            "apiVersion": "v1", "kind": "Binding", "metadata": {"name": who.name},
            "target": {"kind": "Node", "name": who.node_name}})

    def run_pod(self, workload: Workload, who: Identity) -> None:
        self._kubelet.call("PATCH", f"{_pod_path(who.name)}/status",
                           {"status": pods.running_status(workload, who)},
                           "application/merge-patch+json")

    def delete_pod(self, who: Identity) -> None:
        self._kubelet.delete({"apiVersion": "v1", "kind": "Pod",
                              "metadata": {"namespace": pods.NAMESPACE, "name": who.name}})

    # Copies

    def _add_workload(self, workload: Workload, identities: list[Identity]) -> int:
        """Returns the resourceVersion of the last pod."""
        first, *others = identities
        made = self.add_pod(workload, self.add_owner(workload), first)["metadata"]
        if not others:
            return int(made["resourceVersion"])
        stored = self._etcd.get(_pod_key(first.name))
        return max(self._etcd.put(_pod_key(who.name), _copy_of(stored, made["uid"], first, who))
                   for who in others)

    def time_to_list(self) -> float:
        """Every pod as protobuf, in one request, without decoding any."""
        start = time.perf_counter()
        with Api(self.kubeconfig).send("GET", path_to("v1", "Pod"), accept=PROTOBUF) as reply:
            while reply.read(1 << 20):
                pass
        return time.perf_counter() - start

    def _await_cache(self, revisions: list[int]) -> None:
        """No timed pass should wait for the API server to learn of writes that bypassed it."""
        path = f"{_pod_path()}?resourceVersion=0&fieldSelector=metadata.name%3Dnone"
        deadline = time.monotonic() + 120
        while revisions and max(revisions) > int(
                self._controllers.call("GET", path)["metadata"]["resourceVersion"]):
            if time.monotonic() > deadline:
                raise BenchError("the API server's cache of pods did not catch up with etcd")
            time.sleep(0.1)


def _unannotate(item: Object) -> Object:
    """A patch that takes Plimsoll's annotations off, or {} if there are none."""
    marks = [key for key in item["metadata"].get("annotations", {})
             if key.startswith("plimsoll.io/")]
    return {"metadata": {"annotations": dict.fromkeys(marks)}} if marks else {}
