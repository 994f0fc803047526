"""Groups that do not deliver what was ordered."""
import time

import pytest

from stand_in import Cue
from support.live import add_waiting_pods, wait_until_running
from support.live_fleet import Fleet
from support.live_objects import V1BETA1, group, group_id, openshift_group, pod, priorities
from support.server_http import refusal

LOST, BROKEN = Cue(never_register=True), Cue(fail_to_create=True)
OVERDUE = "--max-node-provision-time=0s"
KEEP_NODES = "--scale-down-enabled=false"


def kinds(fleet):
    return fleet.plimsoll.rows("SELECT kind, delta, outcome FROM decisions ORDER BY decision_id")


def test_unregistered_instance_is_kept_until_the_provision_time(fleet):
    workers = group("workers", replicas=2)
    running, lost = fleet.add_instances(workers, Cue(), LOST)
    assert fleet.writes_of_pass(KEEP_NODES) == fleet.writes_of_pass(KEEP_NODES) == []

    assert fleet.writes_of_pass(KEEP_NODES, OVERDUE) == [
        ("patch", "machines", lost), ("patch", "machinedeployments", "workers")]
    assert fleet.writes_of_pass(KEEP_NODES) == []
    fleet.step()
    assert list(fleet.machines()) == [running]
    assert kinds(fleet) == [("remove-unregistered", -1, "done")]


def test_unregistered_instance_is_removed_only_once_a_live_pass_has_seen_it(fleet):
    fleet.add_group(group("workers", replicas=1), LOST)
    fleet.reconcile(OVERDUE, "--dry-run")
    assert fleet.writes_of_pass(OVERDUE) == []
    fleet.reconcile(OVERDUE)
    assert kinds(fleet)[-1] == ("remove-unregistered", -1, "done")


def test_machine_with_a_node_ref_is_never_removed_as_unregistered(fleet):
    fleet.add_group(group("workers", replicas=2))
    fleet.plane.clear(("v1", "Node"))  # as when the kubeconfig names the wrong cluster
    for _ in range(3):
        assert fleet.writes_of_pass(OVERDUE) == []


def test_instance_that_registers_at_the_last_moment_is_spared(fleet, proxy):
    workers = group("workers", replicas=1)
    (late,) = fleet.add_group(workers, LOST)
    fleet.reconcile(OVERDUE)
    fleet.cues.clear()
    proxy.before("PATCH", f"/machines/{late}", fleet.step)
    fleet.reconcile(OVERDUE, kubeconfig=proxy.kubeconfig)
    assert fleet.outcomes() == [("remove-unregistered", "abandoned", "instance-changed")]
    assert (fleet.replicas(workers), fleet.marks()) == (1, {})


def test_unregistered_instance_at_the_minimum_goes_once_the_group_has_grown(fleet):
    workers = group("workers", replicas=2, minimum=2, cpu="1")
    running, lost = fleet.add_instances(workers, Cue(), LOST)
    fleet.run_pod("resident", running, "600m")
    add_waiting_pods(fleet.plane, [pod("visitor", "600m")])  # which takes longer than:
    timeout = "--max-node-provision-time=2s"
    fleet.reconcile(timeout)
    assert (kinds(fleet), fleet.backoffs()) == ([("scale-up", 1, "done")], {})

    with fleet.stand_in:
        wait_until_running(fleet.plane)
    fleet.reconcile(timeout)
    fleet.step()
    assert kinds(fleet)[1:] == [("remove-unregistered", -1, "done")]
    assert lost not in fleet.machines() and len(fleet.nodes()) == fleet.replicas(workers) == 2


def test_group_back_at_its_minimum_is_backed_off_when_the_ordered_instance_is_lost_too(fleet):
    workers = group("workers", replicas=1, minimum=1)
    fleet.add_group(workers, LOST)
    add_waiting_pods(fleet.plane, [pod("visitor")])  # which takes longer than:
    fleet.reconcile("--max-node-provision-time=2s")
    fleet.step()
    fleet.reconcile_until(lambda: len(fleet.machines()) == 1, "--max-node-provision-time=2s")
    fleet.reconcile_until(fleet.backoffs, "--max-node-provision-time=2s")
    assert fleet.backoffs()["workers"].startswith("provision-timeout")
    assert kinds(fleet) == [("scale-up", 1, "done"), ("remove-unregistered", -1, "done")]


def test_group_at_its_minimum_is_backed_off_though_no_pass_saw_the_ordered_machine(fleet):
    fleet.add_group(group("workers", minimum=1), LOST)
    add_waiting_pods(fleet.plane, [pod("visitor")])
    fleet.reconcile()
    fleet.step()
    (ordered,) = fleet.machines().values()
    time.sleep(2)  # so that its replacement is created in a later second than the order
    fleet.api.delete(ordered)
    fleet.step()
    assert len(fleet.machines().keys() - {ordered["metadata"]["name"]}) == 1

    fleet.reconcile(OVERDUE)
    assert fleet.backoffs()["workers"].endswith("did not become a node in time")
    assert kinds(fleet) == [("scale-up", 1, "done")]


def test_machine_that_was_removed_passes_its_clock_to_no_other(fleet):
    workers = group("workers", replicas=1)
    fleet.add_group(workers, LOST)
    fleet.reconcile()
    fleet.reconcile(OVERDUE)
    fleet.step()
    assert not fleet.machines()

    fleet.set_replicas(workers, 1, "someone")
    fleet.step()
    fleet.reconcile()
    assert fleet.plimsoll.rows("SELECT state, replaces FROM instances") == [("creating", None)]


@pytest.mark.parametrize("dialect", ["v1beta2", "v1beta1", "openshift"])
def test_failed_instances_are_removed_once(fleet, request, dialect):
    workers = group("workers", replicas=6)
    if dialect == "v1beta1":
        fleet = Fleet(request.getfixturevalue("v1beta1_plane"), fleet.plimsoll)
        workers = group("workers", replicas=6, api_version=V1BETA1)
    elif dialect == "openshift":
        workers = openshift_group("workers", replicas=6)
    running, creating, *failed = fleet.add_instances(workers, Cue(), LOST, *[BROKEN] * 4)
    fleet.reconcile(KEEP_NODES)
    assert (fleet.marked_machines(), fleet.replicas(workers)) == (failed, 2)
    assert fleet.writes_of_pass(KEEP_NODES) == [], "they are listed unchanged"

    held = fleet.machines()[failed[0]]
    fleet.api.patch(held, {"metadata": {"finalizers": ["example.org/instance"]}})
    try:
        fleet.step()
        assert fleet.writes_of_pass(KEEP_NODES) == [], "one is still being deleted"
    finally:
        fleet.api.patch(held, {"metadata": {"finalizers": None}})
    assert list(fleet.machines()) == [running, creating]
    assert kinds(fleet) == [("remove-failed", -1, "done")] * 4
    assert "out of stock" in fleet.backoffs()["workers"]
    assert fleet.plimsoll.rows("SELECT count(*) FROM findings WHERE topic = 'backoff'") == [(1,)]


def test_target_that_nothing_fills_is_lowered(fleet):
    workers = group("workers", replicas=1)
    (running,) = fleet.add_group(workers)
    fleet.cues["workers"] = Cue(no_machines=True)
    fleet.api.patch(workers, {"spec": {"replicas": 3}})
    fleet.step()
    assert fleet.writes_of_pass(KEEP_NODES) == fleet.writes_of_pass(KEEP_NODES) == []

    fleet.reconcile_until(fleet.decisions, KEEP_NODES, "--max-node-provision-time=1s")
    assert fleet.writes_of_pass(KEEP_NODES, OVERDUE) == []
    assert kinds(fleet) == [("fix-size", -2, "done")]
    assert (fleet.replicas(workers), list(fleet.nodes())) == (1, [running])


def test_target_that_another_manager_puts_back_is_not_lowered_again(fleet):
    workers = group("workers", replicas=2)
    fleet.add_group(workers, Cue(no_machines=True))
    fleet.reconcile_until(fleet.decisions, "--max-node-provision-time=1s")
    fleet.set_replicas(workers, 2, manager="gitops")
    for _ in range(2):
        assert fleet.writes_of_pass(OVERDUE) == []


def test_third_priority_is_tried_when_two_never_deliver(fleet):
    groups = {name: group(name) for name in ("first", "second", "third")}
    for name, cue in zip(groups, [LOST, Cue(no_machines=True), Cue()]):
        fleet.add_group(groups[name], cue)
    fleet.create(priorities("100: [first]\n70: [second]\n50: [third]\n"))
    add_waiting_pods(fleet.plane, [pod("visitor", "3")])
    fleet.reconcile_until(lambda: list(map(fleet.replicas, groups.values())) == [0, 0, 1],
                          "--expander=priority", "--max-node-provision-time=2s", KEEP_NODES)
    assert [name for name, delta, _ in fleet.decisions() if delta > 0] == list(
        map(group_id, groups.values()))
    assert fleet.backoffs().keys() == {"first", "second"}


def preferred_and_fallback(fleet):
    """One pod waits, and the first group wastes less on it."""
    groups = group("preferred"), group("fallback", cpu="8")
    for each in groups:
        fleet.add_group(each)
    add_waiting_pods(fleet.plane, [pod("visitor")])
    return groups


def test_refused_increase_is_backed_off_and_the_next_group_grows_in_the_same_run(fleet, proxy):
    preferred, fallback = preferred_and_fallback(fleet)
    fleet.reconcile("--dry-run")
    proxy.on("PATCH", "/preferred", refusal(403, "over quota"))
    fleet.reconcile(kubeconfig=proxy.kubeconfig, status=1)
    assert fleet.decisions()[1:] == [(group_id(preferred), 1, "failed"),
                                     (group_id(fallback), 1, "done")]
    assert "over quota" in fleet.backoffs()["preferred"]
    assert fleet.plimsoll.rows("SELECT * FROM pod_verdicts WHERE last_run < first_run") == []
    assert fleet.writes_of_pass() == []


def test_manager_that_resets_replicas_is_named_and_not_fought(fleet):
    preferred, fallback = preferred_and_fallback(fleet)
    fleet.reconcile()
    fleet.set_replicas(preferred, 0, manager="gitops")
    for _ in range(2):
        fleet.reconcile()
        assert (fleet.replicas(preferred), fleet.replicas(fallback)) == (0, 1)
    assert fleet.backoffs()["preferred"].startswith("replicas-reset: the field manager gitops ")


def test_broken_groups_get_their_errors_while_another_shrinks(fleet, proxy):
    fleet.add_group(group("bounds", replicas=1, minimum=5, maximum=2))
    one, other = fleet.add_group(group("twins", replicas=2))
    machines = fleet.machines()
    fleet.api.patch(machines[other], {"spec": {"providerID": machines[one]["spec"]["providerID"]}})
    fleet.add_group(group("refused", replicas=2))
    proxy.on("PATCH", "/refused", refusal(403))
    fleet.add_group(group("sound", replicas=1))

    fleet.reconcile(kubeconfig=proxy.kubeconfig, status=1)
    assert sorted(fleet.plimsoll.rows("SELECT node_group, reason FROM group_faults")) == [
        (group_id(group("bounds")), "invalid-bounds"),
        (group_id(group("twins")), "ambiguous-machines")]
    assert (group_id(group("refused")), -1, "failed") in fleet.decisions()
    assert [fleet.replicas(group(name)) for name in ("bounds", "twins", "refused", "sound")] == [
        1, 2, 2, 0]
