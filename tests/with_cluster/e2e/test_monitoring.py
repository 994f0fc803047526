"""Events, the status ConfigMap and counters, as a real server takes them.

The words and the keys are those that Cluster Autoscaler wrote in the same situations.
"""
import subprocess

import yaml

from stand_in import Cue
from support import live
from support.live_objects import CAPACITY, group, group_id, pod, pods
from support.metrics import Metrics
from support.server import find_program
from support.server_http import refusal

WORKERS = "MachineDeployment/fleet/workers"
STATUS = "cluster-autoscaler-status"
STATUS_MAP = {"apiVersion": "v1", "kind": "ConfigMap",
              "metadata": {"namespace": "kube-system", "name": STATUS}}


class Watcher:
    """Each test starts with no status ConfigMap, and sees only the Events that came during it."""

    def __init__(self, cluster):
        self.cluster = cluster
        cluster.api.delete(STATUS_MAP)
        self.known = set()
        self.new_events()
        cluster.flags += ("--metrics-file=plimsoll.prom",)

    def new_events(self):
        """The (object, type, reason, message) of each since the last call, sorted."""
        events = [each for each in self.cluster.api.items("v1", "Event")
                  if each["source"].get("component") == "cluster-autoscaler"
                  and each["metadata"]["uid"] not in self.known]
        self.known |= {each["metadata"]["uid"] for each in events}
        return sorted(("map" if (name := each["involvedObject"]["name"]) == STATUS else name,
                       each["type"], each["reason"], each["message"]) for each in events)

    def reasons(self):
        return [(name, reason) for name, _, reason, _ in self.new_events()]

    def status(self):
        found = self.cluster.api.get(STATUS_MAP)
        status = yaml.safe_load(found["data"]["status"])
        assert found["metadata"]["annotations"] == {
            "cluster-autoscaler.kubernetes.io/last-updated": status["time"]}
        return status

    def metrics(self):
        return Metrics(self.cluster.plimsoll.folder / "plimsoll.prom")

    def described(self, *words):
        return subprocess.run(
            [find_program("kubectl"), f"--kubeconfig={self.cluster.plane.kubeconfig}", "describe",
             f"--cache-dir={self.cluster.plimsoll.folder}", *words],
            check=True, capture_output=True, text=True).stdout


def test_a_scale_up(fleet):
    watcher = Watcher(fleet)
    fleet.add_group(group("workers", annotations={CAPACITY + "gpu-count": "1",
                                                  CAPACITY + "gpu-type": "nvidia.com/gpu"}))
    live.add_waiting_pods(fleet.plane, [*pods(3), pod("huge", "64")])
    fleet.reconcile("--dry-run")
    assert watcher.new_events() == [] and watcher.metrics()("scaled_up_nodes_total") == 0

    assert fleet.reconcile().stderr == ""
    sizes = "to 2 instead of 0 (max: 10)"
    assert watcher.new_events() == [
        ("huge", "Normal", "NotTriggerScaleUp", "pod didn't trigger scale-up: 1 Insufficient cpu"),
        ("map", "Normal", "ScaledUpGroup", f"Scale-up: group {WORKERS} size set {sizes}"),
        ("map", "Normal", "ScaledUpGroup", f"Scale-up: setting group {WORKERS} size {sizes}"),
        *((f"web-{i}", "Normal", "TriggeredScaleUp",
           f"pod triggered scale-up: [{{{WORKERS} 0->2 (max: 10)}}]") for i in range(3))]
    assert "TriggeredScaleUp" in watcher.described("pod", "web-0")
    assert "ScaledUpGroup" in watcher.described("-n", "kube-system", "configmap", STATUS)

    first = watcher.status()
    at = first["clusterWide"]["health"]["lastProbeTime"]
    since = first["clusterWide"]["health"]["lastTransitionTime"]
    steady = {"lastProbeTime": at, "lastTransitionTime": since}
    growing = {"status": "InProgress", "lastProbeTime": at, "lastTransitionTime": at}
    health = steady | {"status": "Healthy", "nodeCounts": {
        "longUnregistered": 0, "unregistered": 0, "registered": {
            "notStarted": 0, "ready": 0, "suspended": 0, "total": 0,
            "unready": {"resourceUnready": 0, "total": 0}}}}
    no_candidates = steady | {"status": "NoCandidates"}
    bounds = {"cloudProviderTarget": 2, "minSize": 0, "maxSize": 10}
    assert first == {
        "autoscalerStatus": "Running", "time": first["time"],
        "clusterWide": {"health": health, "scaleDown": no_candidates, "scaleUp": growing},
        "nodeGroups": [{"name": WORKERS, "scaleDown": no_candidates,
                        "scaleUp": growing | {"backoffInfo": {}},
                        "health": health | bounds}]}

    fleet.reconcile("--record-duplicated-events")
    assert watcher.new_events() == []
    assert watcher.status()["clusterWide"]["scaleUp"]["lastTransitionTime"] == at
    for name in "scaled_up_nodes_total", "scaled_up_gpu_nodes_total":
        assert watcher.metrics()(name, gpu_resource_name="nvidia.com/gpu", gpu_name="generic") == 2


def test_a_drain(drain):
    watcher, idle = Watcher(drain), drain.idle
    drain.reconcile("--scale-down-unneeded-time=1h")
    assert watcher.status()["nodeGroups"][0]["scaleDown"].items() >= {
        "status": "CandidatesPresent", "candidates": 1}.items()

    drain.begin()
    assert watcher.new_events() == [
        ("map", "Normal", "ScaleDown", f"Scale-down: removing node {idle}, utilization: "
                                       "{0.125 0.0625 0 0 cpu 0.125}, pods to reschedule: web"),
        ("web", "Normal", "ScaleDown", "deleting pod for node scale down"),
        (idle, "Normal", "ScaleDown", "marked the node as toBeDeleted/unschedulable")]
    assert "marked the node" in watcher.described("node", idle)
    assert watcher.metrics()("pending_node_deletions") == 1

    drain.step()
    drain.reconcile()
    assert watcher.new_events() == [
        ("map", "Normal", "ScaleDown", f"Scale-down: node {idle} removed with drain"),
        (idle, "Normal", "ScaleDown", "nodes removed by cluster autoscaler")]
    assert watcher.status()["nodeGroups"][0]["health"]["cloudProviderTarget"] == 1

    drain.step()
    drain.reconcile()
    metrics = watcher.metrics()
    assert watcher.new_events() == []
    assert metrics.by("scaled_down_nodes_total", "reason") == {"underutilized": 1}
    assert metrics.by("evicted_pods_total", "eviction_result") == {"succeeded": 1}


def test_a_drain_that_is_given_up(drain, proxy):
    watcher = Watcher(drain)
    proxy.on("POST", "/eviction", refusal(429))
    drain.reconcile(kubeconfig=proxy.kubeconfig)
    watcher.new_events()
    drain.reconcile_until(lambda: drain.outcomes()[0][1] == "failed", "--max-pod-eviction-time=1s",
                          kubeconfig=proxy.kubeconfig)
    assert watcher.reasons() == [("web", "ScaleDownFailed"), (drain.idle, "ScaleDownFailed")]
    metrics = watcher.metrics()
    assert metrics.by("evicted_pods_total", "eviction_result") == {"failed": 1}
    assert (metrics("scale_down_in_cooldown"), metrics("scaled_down_nodes_total")) == (1, 0)


def test_increases_that_fail(fleet, proxy):
    watcher = Watcher(fleet)
    refused = fleet.create(group("refused", minimum=3))
    fleet.add_group(group("empty-handed", replicas=2), Cue(fail_to_create=True))
    proxy.on("PATCH", "/refused", refusal(403, "over quota"))
    fleet.reconcile("--enforce-node-group-min-size", kubeconfig=proxy.kubeconfig, status=1)

    messages = {reason: message for _, _, reason, message in watcher.new_events()}
    assert messages.keys() == {"ScaledUpGroup", "FailedToScaleUpGroup", "ScaleUpFailed"}
    assert messages["FailedToScaleUpGroup"].startswith(
        f"Scale-up failed for group {group_id(refused)}: ")
    assert messages["ScaleUpFailed"].startswith(
        "Failed adding 2 nodes to group MachineDeployment/fleet/empty-handed due to "
        "Other.ProvisioningFailed; source errors: ")
    assert [(each["scaleUp"]["status"], each["scaleUp"]["backoffInfo"]["errorCode"])
            for each in watcher.status()["nodeGroups"]] == [
        ("Backoff", "ProvisioningFailed"), ("Backoff", "cloudProviderError")]

    proxy.on("GET", "/nodes", refusal(403))
    fleet.reconcile(kubeconfig=proxy.kubeconfig, status=1)
    fleet.reconcile()
    metrics = watcher.metrics()
    assert watcher.new_events() == []
    assert metrics.by("errors_total", "type") == {"cloudProviderError": 1, "apiCallError": 1}
    assert metrics.by("failed_scale_ups_total", "reason") == {
        "cloudProviderError": 1, "ProvisioningFailed": 1}
    assert metrics.by("failed_node_creations_total", "reason") == {
        "cloudProviderError": 3, "ProvisioningFailed": 2}


def test_an_instance_that_never_becomes_a_node(fleet):
    watcher = Watcher(fleet)
    fleet.add_group(group("workers", replicas=1), Cue(never_register=True))
    fleet.reconcile()
    fleet.reconcile_until(fleet.outcomes, "--max-node-provision-time=1s")
    assert ("map", "DeleteUnregistered") in watcher.reasons()
    assert watcher.metrics()("old_unregistered_nodes_removed_count") == 1


def test_the_status_map_takes_another_name(cluster):
    renamed = STATUS_MAP | {"metadata": {"namespace": "kube-system", "name": "renamed"}}
    cluster.reconcile("--status-config-map-name=renamed", kubeconfig=cluster.plane.kubeconfig)
    assert "autoscalerStatus: Running" in cluster.api.get(renamed)["data"]["status"]
    cluster.api.delete(renamed)
