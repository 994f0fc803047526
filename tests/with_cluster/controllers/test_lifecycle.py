"""Growing and shrinking, where it is Cluster API itself that picks the Machine to delete."""
import pytest

from stand_in.cues import Cue
from stand_in.objects import name_of
from support.live_managed import CLUSTER
from support.live_objects import CAPACITY, V1BETA2, bounds, group, machine_template
from support.loop import Loop
from support.server import wait_for

pytestmark = pytest.mark.long

REMOVAL = ("scale-down", -1, "done")


def test_from_zero_and_back_by_name(managed):
    managed.add_group(group("workers"))
    web = managed.deploy("web", 3)
    managed.reconcile_until(lambda: len(managed.hosts("web")) == 3)

    first, middle, last = managed.machines()
    managed.keep(first, last)
    managed.api.delete(web)
    managed.reconcile_until(lambda: ("confirm", middle) in managed.actions()
                            and middle not in managed.machines())
    assert list(managed.machines()) == list(managed.nodes()) == [first, last]

    managed.keep(first, last, on=False)
    managed.reconcile_until(lambda: not managed.machines())
    assert managed.history() == [("scale-up", 3, "done"), *[REMOVAL] * 3]


@pytest.mark.parametrize("kind", ["MachineDeployment", "MachineSet"])
def test_several_nodes_go_at_once(managed, kind):
    kept = managed.add_group(group("workers", kind, replicas=4))[2]
    managed.keep(kept)
    managed.reconcile_until(lambda: len(managed.machines()) <= 1)
    assert (list(managed.machines()), managed.history()) == ([kept], [REMOVAL] * 3)


def test_nothing_shrinks_until_a_rollout_ends(managed):
    workers = group("workers", replicas=2)
    old, _ = managed.add_group(workers)
    managed.hook(old)
    managed.create(machine_template("newer"))
    managed.change_template(workers, "newer")
    wait_for(lambda: "deletionTimestamp" in managed.machines()[old]["metadata"], "the rollout")
    managed.reconcile_until(lambda: managed.plimsoll.rows(
        "SELECT 1 FROM node_verdicts WHERE reason = 'rollout'"))
    assert managed.history() == []

    managed.hook(old, on=False)
    managed.reconcile_until(lambda: not managed.machines())
    assert managed.history() == [REMOVAL] * 2


def test_a_group_of_a_cluster_class_grows_and_is_copied(managed):
    annotations = bounds("cluster.x-k8s.io", 0, 5) | {CAPACITY + "cpu": "4",
                                                      CAPACITY + "memory": "16Gi"}
    managed.api.patch(CLUSTER, {"spec": {"topology": {"workers": {"machineDeployments": [
        {"class": "worker", "name": "workers", "metadata": {"annotations": annotations}}]}}}})
    (original,) = wait_for(managed.group_names, "the topology's MachineDeployment")
    managed.offer("large", original, cpu="16")

    for app, cpu, prefix in ("web", "3", original), ("batch", "14", "plimsoll-large-"):
        managed.deploy(app, 1, cpu)
        managed.reconcile_until(lambda: managed.hosts(app))
        assert managed.hosts(app)[0].startswith(prefix)

    managed.plane.clear(("apps/v1", "Deployment"))
    managed.reconcile_until(lambda: managed.group_names() == [original] and not managed.machines())
    assert list(map(name_of, managed.api.items(V1BETA2, "MachineSet"))) == list(
        map(name_of, managed.machine_sets(original)))
    assert {outcome for _, _, outcome in managed.history()} == {"done"}


def test_a_machine_that_never_registers_goes_and_another_group_grows(managed):
    managed.add_group(group("mute"), Cue(never_register=True))
    managed.deploy("web", 1)
    managed.reconcile_until(managed.history)
    managed.add_group(group("spare"))
    managed.reconcile_until(lambda: managed.hosts("web") and not managed.machines_of("mute"),
                            "--max-node-provision-time=15s")
    assert managed.history("mute") == [("scale-up", 1, "done"), ("remove-unregistered", -1, "done")]
    assert list(managed.backoffs()) == ["mute"]


def test_a_loop_that_is_killed_in_mid_drain_is_taken_up_by_the_next(managed):
    workers = group("workers", replicas=1)
    (drained,) = managed.add_group(workers)
    managed.deploy("web", 1, "1")
    wait_for(lambda: managed.hosts("web"), "the pod to run")
    (slow_to_end,) = managed.pods("web")
    managed.api.patch(slow_to_end, {"metadata": {"finalizers": ["example.org/slow"]}})
    managed.set_replicas(workers, 2, "someone")
    (kept,) = set(managed.await_nodes("workers", 2)) - {drained}
    managed.keep(kept)

    with Loop(managed, "--scan-interval=1s") as loop:
        loop.until(lambda: "evict" in dict(managed.actions()), "an eviction")
        loop.process.kill()
        loop.process.wait()
    assert managed.history() == [("scale-down", -1, "pending")]
    managed.api.patch(slow_to_end, {"metadata": {"finalizers": None}})
    with Loop(managed, "--scan-interval=1s") as loop:
        loop.until(lambda: ("confirm", drained) in managed.actions()
                   and list(managed.machines()) == [kept], "the node to go")
    assert (managed.history(), managed.hosts("web")) == ([REMOVAL], [kept])
