"""A Deployment grows and shrinks under the real controller manager, scheduler and Eviction API."""
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from support import live
from support.live_fleet import Fleet, writes
from support.live_managed import is_serving
from support.live_objects import budget, group, openshift_group, workload
from support.server import wait_for

PODS_PER_NODE, NODES, SURVIVORS_PER_NODE = 6, 3, 2
SURVIVORS = NODES * SURVIVORS_PER_NODE


@pytest.fixture
def fleet(controlled_plane, plimsoll):
    yield Fleet(controlled_plane, plimsoll)
    live.clear_everything(controlled_plane)


@contextmanager
def counting_serving_pods(api):
    """Gives a list that gets their number after every change to any pod."""
    listed = api.call("GET", "/api/v1/pods")
    serving = {pod["metadata"]["uid"]: is_serving(pod) for pod in listed["items"]}
    counts, stopping = [], threading.Event()

    def watch(version):
        is_last = False
        while not is_last:
            is_last = stopping.is_set()
            _, body = api.exchange(
                "GET", f"/api/v1/pods?watch=1&timeoutSeconds=1&resourceVersion={version}")
            for event in map(json.loads, body.splitlines()):
                pod = event["object"]
                version = pod["metadata"]["resourceVersion"]
                serving[pod["metadata"]["uid"]] = event["type"] != "DELETED" and is_serving(pod)
                counts.append(sum(serving.values()))

    with ThreadPoolExecutor() as pool:
        watching = pool.submit(watch, listed["metadata"]["resourceVersion"])
        try:
            yield counts
        finally:
            stopping.set()
        watching.result()


def settle(fleet, count):
    """Waits until just so many pods exist, all serving, and returns them."""
    def is_settled():
        fleet.step()
        pods = fleet.api.items("v1", "Pod")
        return len(pods) == count and all(map(is_serving, pods))
    wait_for(is_settled, f"{count} pods to serve")
    return fleet.api.items("v1", "Pod")


def shrink_evenly(fleet, deployment, pods):
    """Leaves pods on every node, so that none can go without a drain."""
    for node in fleet.nodes():
        for pod in [each for each in pods if each["spec"]["nodeName"] == node][:SURVIVORS_PER_NODE]:
            fleet.api.patch(pod, {"metadata": {"annotations": {
                "controller.kubernetes.io/pod-deletion-cost": "100"}}})
    fleet.api.patch(deployment, {"spec": {"replicas": SURVIVORS}})
    settle(fleet, SURVIVORS)


@pytest.mark.parametrize("workers", [group("workers"), openshift_group("workers"),
                                     group("workers", "MachinePool")],
                         ids=["deployment", "openshift", "pool"])
def test_from_zero_and_back(fleet, workers):
    requests = fleet.plane.audit()
    fleet.add_group(workers)
    web = fleet.create(workload("Deployment", "web", "600m", replicas=NODES * PODS_PER_NODE))
    fleet.create(budget("web", minAvailable=SURVIVORS - 1))
    wait_for(lambda: sum(map(live.is_unschedulable, fleet.api.items("v1", "Pod")))
             == NODES * PODS_PER_NODE, "the scheduler to refuse the pods")
    fleet.reconcile_until(fleet.nodes)
    pods = settle(fleet, NODES * PODS_PER_NODE)
    assert len(fleet.nodes()) == NODES

    shrink_evenly(fleet, web, pods)
    with counting_serving_pods(fleet.api) as serving:
        fleet.reconcile_until(lambda: len(fleet.nodes()) == 1)
        settle(fleet, SURVIVORS)
    assert min(serving) == SURVIVORS - 1, "the budget is used, and never broken"

    fleet.api.patch(web, {"spec": {"replicas": 0}})
    settle(fleet, 0)
    fleet.reconcile_until(lambda: not fleet.nodes())
    assert fleet.writes_of_pass() == []
    assert (fleet.replicas(workers), fleet.machines()) == (0, {})
    assert [delta for _, delta, outcome in fleet.decisions() if outcome == "done"] == (
        [NODES] + [-1] * NODES)
    assert [subject for action, subject in fleet.actions() if action == "confirm"] == (
        fleet.stand_in.removed)

    assert {(verb, resource) for verb, resource, _ in writes(requests())} == {
        ("patch", "nodes"), ("create", "eviction"), ("patch", "machines"),
        ("patch", f"{workers['kind'].lower()}s")}
    assert {event["responseStatus"]["code"] for event in requests()
            if event.get("objectRef", {}).get("subresource") == "eviction"} == {201}
