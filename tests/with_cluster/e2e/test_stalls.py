"""The machine controllers do not do as they were asked, or not yet.

../controllers runs these on Cluster API too, so each first asserts how the controllers behave.
"""
import pytest

from stand_in.cues import Cue
from stand_in.objects import is_deleting, name_of
from support.live_fleet import HARD_TAINT
from support.live_managed import CLUSTER, is_paused
from support.live_objects import V1BETA2, group
from support.server import wait_for


def test_a_health_check_does_not_restart_the_provision_clock(managed):
    seconds = managed.shortest_health_check
    timeout, seen = f"--max-node-provision-time={2 * seconds}s", set()
    managed.add_group(group("sick"), Cue(never_register=True, health_check=seconds))
    managed.deploy("web", 1)
    managed.reconcile_until(lambda: seen.update(managed.machines_of("sick")) or len(seen) > 1)
    managed.add_group(group("spare"))

    managed.reconcile_until(managed.backoffs, timeout)
    assert managed.backoffs()["sick"].startswith("provision-timeout")
    managed.reconcile_until(lambda: managed.hosts("web") and not managed.machines_of("sick"),
                            timeout)
    assert managed.replicas(group("sick")) == 0


def remove_but_hold(managed, workers):
    """Its one Machine is being deleted, and a hook holds that up."""
    (machine,) = managed.add_group(workers)
    managed.hook(machine)
    managed.reconcile_until(lambda: is_deleting(managed.machines()[machine]))
    return machine


def test_a_machine_that_is_being_deleted_holds_its_place(managed):
    workers = group("workers", replicas=1)
    machine = remove_but_hold(managed, workers)
    managed.set_replicas(workers, 2, "someone")
    wait_for(lambda: len(managed.nodes()) == 2, "one new node")
    assert len(managed.machines()) == 2 and machine in managed.machines()

    managed.hook(machine, on=False)
    wait_for(lambda: machine not in managed.machines(), "the Machine to go")
    managed.await_nodes("workers", 2)


def test_a_pod_does_not_wait_for_a_deletion_to_end(managed):
    workers = group("workers", replicas=1)
    machine = remove_but_hold(managed, workers)
    managed.deploy("web", 1)
    managed.reconcile_until(lambda: managed.hosts("web") and managed.replicas(workers) == 1)
    assert machine in managed.machines()

    managed.hook(machine, on=False)
    managed.reconcile_until(lambda: machine not in managed.machines())
    managed.reconcile()
    assert list(managed.machines()) == managed.hosts("web")
    assert managed.history() == [
        ("scale-down", -1, "done"), ("scale-up", 2, "done"), ("fix-size", -1, "done")]


def test_a_pod_goes_to_another_group_if_a_deletion_holds_the_last_place(managed):
    machine = remove_but_hold(managed, group("workers", replicas=1, maximum=1))
    managed.deploy("web", 1)
    managed.reconcile()
    managed.add_group(group("spare"))
    managed.reconcile_until(lambda: managed.hosts("web"))
    assert (managed.machines_of("workers"), managed.replicas(group("workers"))) == ([machine], 0)


def name_a_missing_template(managed, workers):
    managed.change_template(workers, "typo")


def pause_its_machine_set(managed, workers):
    (machine_set,) = managed.machine_sets("workers")
    managed.api.patch(machine_set, {"metadata": {"annotations": {"cluster.x-k8s.io/paused": ""}}})
    wait_for(lambda: is_paused(managed.api.get(machine_set)), "the condition Paused")


@pytest.mark.parametrize("stall", [name_a_missing_template, pause_its_machine_set])
def test_a_removal_that_no_controller_carries_out_is_undone(managed, stall):
    workers, timeout = group("workers", replicas=2), "--max-node-provision-time=3s"
    kept, idle = managed.add_group(workers)
    managed.keep(kept)
    stall(managed, workers)
    managed.reconcile_until(lambda: managed.replicas(workers) == 1)
    assert HARD_TAINT in managed.taints(idle)

    # No pod waits yet: a scale-up would undo the removal by itself.
    managed.reconcile_until(lambda: HARD_TAINT not in managed.taints(idle), timeout)
    managed.deploy("web", 2)
    managed.reconcile_until(lambda: managed.hosts("web") == [kept, idle], timeout)
    assert (list(managed.machines()), managed.marked_machines()) == ([kept, idle], [])
    assert managed.history() == [("scale-down", -1, "done"), ("fix-size", 1, "done")]


def test_a_paused_cluster_gets_no_write(managed):
    workers = group("workers")
    managed.add_group(workers)
    managed.offer("large", "workers", cpu="16")
    managed.api.patch(CLUSTER, {"spec": {"paused": True}})
    wait_for(lambda: is_paused(managed.api.get(workers)), "the condition Paused")
    managed.deploy("web", 1)
    managed.deploy("batch", 1, "14")
    assert managed.writes_of_pass() == managed.writes_of_pass() == []

    managed.api.patch(CLUSTER, {"spec": {"paused": False}})
    managed.reconcile_until(lambda: managed.hosts("web") and managed.hosts("batch"))
    assert managed.backoffs() == {}


def test_a_paused_rollout_is_not_copied(managed):
    workers = group("workers")
    managed.add_group(workers)
    wait_for(lambda: managed.machine_sets("workers"), "its MachineSet")
    managed.api.patch(workers, {"spec": {"paused": True}})
    managed.offer("large", "workers", cpu="16")
    managed.deploy("batch", 1, "14")
    managed.reconcile_until(lambda: managed.hosts("batch"))
    assert [name_of(each) for each in managed.api.items(V1BETA2, "MachineDeployment")
            if each["spec"].get("paused")] == ["workers"]
