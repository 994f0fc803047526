"""A drain that cannot or should not finish leaves the node as it found it."""
import time

import pytest

from stand_in import Cue
from support.live_fleet import AUTOSCALER, HARD_TAINT, Drain
from support.live_objects import V1BETA1, bounds, budget, group
from support.server_http import refusal

WORKERS = "/machinedeployments/workers"
DISABLED = {AUTOSCALER + "scale-down-disabled": "true"}
NO_GRACE = "--max-graceful-termination-sec=1"


def assert_undone(drain, outcome, reason, leaving=None):
    assert drain.outcomes() == [("scale-down", outcome, reason)]
    assert drain.marks() == (leaving or {})
    assert drain.replicas(drain.workers) == 2


def assert_cools_down(drain):
    drain.reconcile()
    assert drain.cooldowns() == {"failure"}
    assert len(drain.decisions()) == 1


def is_node_pod_list(request):
    return request.query.get("fieldSelector", "").startswith("spec.nodeName=")


def has_ended(drain):
    return lambda: drain.outcomes()[0][1] != "pending"


def test_budget_that_runs_out_after_the_plan_is_respected(drain, proxy):
    def exhaust():
        drain.create(budget("web", minAvailable=1) | {"status": {
            "observedGeneration": 1, "disruptionsAllowed": 0, "currentHealthy": 1,
            "desiredHealthy": 1, "expectedPods": 1}})
    proxy.before("POST", "/eviction", exhaust)
    drain.reconcile(kubeconfig=proxy.kubeconfig)
    assert drain.actions()[-1] == ("refusal", "default/web")

    drain.reconcile_until(has_ended(drain), "--max-pod-eviction-time=0s",
                          kubeconfig=proxy.kubeconfig)
    assert len(proxy.seen("POST", "/eviction")) == 1, "none is sent that the budget would refuse"
    assert "deletionTimestamp" not in drain.api.get(drain.web)["metadata"]
    assert_undone(drain, "failed", "eviction-timeout")
    assert_cools_down(drain)


def test_evictions_refused_until_the_timeout_and_other_marks_are_kept(drain, proxy):
    drain.reconcile("--scale-down-enabled=false")  # or the taint would pass for a startup taint
    drain.edit_node(drain.idle, unschedulable=True,
                    taints=[{"key": "maintenance", "effect": "NoSchedule"}])
    proxy.on("POST", "/eviction", refusal(429))
    for attempts in (1, 2):
        drain.reconcile("--max-pod-eviction-time=1h", kubeconfig=proxy.kubeconfig)
        assert len(proxy.seen("POST", "/eviction")) == attempts
    drain.reconcile_until(has_ended(drain), "--max-pod-eviction-time=0s",
                          kubeconfig=proxy.kubeconfig)
    assert_undone(drain, "failed", "eviction-timeout", {drain.idle: {"cordon", "maintenance"}})
    assert_cools_down(drain)


@pytest.mark.parametrize("already_empty", [False, True], ids=["before-eviction", "before-delete"])
def test_blocking_pod_lands_between_plan_and_drain(drain, proxy, already_empty):
    if already_empty:
        drain.empty()
    proxy.before("GET", "/pods", lambda: drain.run_pod("bare", drain.idle, owner=None),
                 when=is_node_pod_list)
    drain.reconcile(kubeconfig=proxy.kubeconfig)
    assert proxy.seen("POST", "/eviction") == [] and drain.marked_machines() == []
    drain.reconcile()
    assert_undone(drain, "abandoned", "not-replicated")


def test_pod_forbids_its_eviction_between_plan_and_drain(drain, proxy):
    edit = {"metadata": {"annotations": {AUTOSCALER + "safe-to-evict": "false"}}}
    proxy.before("PATCH", f"/nodes/{drain.idle}", lambda: drain.api.patch(drain.web, edit))
    drain.reconcile(kubeconfig=proxy.kubeconfig)
    assert proxy.seen("POST", "/eviction") == []
    drain.reconcile()
    assert_undone(drain, "abandoned", "not-safe-to-evict")


def test_pod_that_takes_the_name_of_the_planned_one_is_not_evicted(drain, proxy):
    def replace():
        drain.api.delete(drain.web)
        drain.run_pod("web", drain.busy)
    proxy.before("POST", "/eviction", replace)
    drain.reconcile(kubeconfig=proxy.kubeconfig)
    assert "deletionTimestamp" not in drain.api.get(drain.web)["metadata"]


def test_node_whose_pods_cannot_be_read_again_stays(drain, proxy):
    drain.api.delete(drain.web)
    proxy.on("GET", "/pods", refusal(403), when=is_node_pod_list)
    drain.reconcile(kubeconfig=proxy.kubeconfig, status=1)
    assert (drain.marked_machines(), drain.replicas(drain.workers)) == ([], 2)


def remove_taint(drain):
    drain.edit_node(drain.idle, taints=None)


def disable_scale_down(drain):
    drain.edit_node(drain.idle, DISABLED)


def begin_rollout(drain):
    drain.begin_rollout(drain.workers)


def raise_minimum(drain):
    drain.api.patch(drain.workers, {"metadata": {"annotations": bounds("cluster.x-k8s.io", 2, 9)}})


def pause_group(drain):
    drain.api.patch(drain.workers, {"metadata": {"annotations": {"cluster.x-k8s.io/paused": ""}}})


@pytest.mark.parametrize("change, reason", [
    (remove_taint, "instance-changed"), (disable_scale_down, "instance-changed"),
    (begin_rollout, "rollout"), (raise_minimum, "min-size"), (pause_group, "group-paused")])
def test_change_between_passes(drain, change, reason):
    drain.empty()
    change(drain)
    drain.reconcile()
    assert_undone(drain, "abandoned", reason)
    assert drain.verdict(drain.idle) == ("kept", reason)


@pytest.mark.parametrize("change, reason", [
    (remove_taint, "instance-changed"), (disable_scale_down, "instance-changed"),
    (begin_rollout, "group-changed"), (raise_minimum, "group-changed"),
    (pause_group, "group-changed")])
def test_change_during_the_final_check_of_the_node(drain, proxy, change, reason):
    drain.api.delete(drain.web)
    proxy.before("GET", "/pods", lambda: change(drain), when=is_node_pod_list)
    drain.reconcile(kubeconfig=proxy.kubeconfig)
    assert_undone(drain, "abandoned", reason)


def test_room_elsewhere_is_taken_before_the_eviction(drain):
    drain.begin("--node-delete-delay-after-taint=1h")
    drain.run_pod("filler", drain.busy, "1400m")
    assert drain.writes_of_pass() == [("patch", "nodes", drain.idle)]
    assert_undone(drain, "abandoned", "no-room-elsewhere")


def test_pod_that_tolerates_the_drain_is_evicted_once_and_not_at_every_turn(drain):
    pause = "--node-delete-delay-after-taint=2s"
    drain.begin(pause)
    drain.step()
    drain.run_pod("web", drain.idle, tolerations=[{"operator": "Exists"}])
    drain.reconcile(pause)
    assert_undone(drain, "failed", "pod-returned")

    drain.reconcile("--scale-down-delay-after-failure=0s")
    assert (drain.verdict(drain.idle), len(drain.decisions())) == (("kept", "pod-returned"), 1)


def test_failed_drain_holds_the_next_one_in_the_same_pass(drain):
    drain.empty()
    time.sleep(2)  # Times of creation are whole seconds.
    drain.run_pod("web", drain.idle)
    (empty,) = drain.add_group(group("other", replicas=1))
    drain.reconcile()
    assert drain.outcomes() == [("scale-down", "failed", "pod-returned")]
    assert drain.verdict(empty) == ("unneeded", "cooldown")


def test_undo_leaves_a_deletion_mark_that_was_there_before(drain, proxy):
    mark = "cluster.x-k8s.io/delete-machine"
    drain.api.delete(drain.web)
    drain.api.patch(drain.machines()[drain.idle], {"metadata": {"annotations": {mark: "yes"}}})
    proxy.on("PATCH", WORKERS, refusal(403))
    drain.reconcile(kubeconfig=proxy.kubeconfig, status=1)
    assert_undone(drain, "failed", "write-failed", {drain.idle: {mark}})


def test_taint_of_another_autoscaler_is_left_alone(drain, proxy):
    proxy.before("PATCH", f"/nodes/{drain.idle}", lambda: drain.edit_node(
        drain.idle, taints=[{"key": HARD_TAINT, "effect": "NoSchedule"}]))
    drain.reconcile(kubeconfig=proxy.kubeconfig)
    assert drain.writes_of_pass() == []
    assert_undone(drain, "abandoned", "instance-changed", {drain.idle: {HARD_TAINT}})


@pytest.mark.parametrize("refused", ["/nodes/{}", "/machines/{}", WORKERS])
def test_write_is_refused(drain, proxy, refused):
    drain.api.delete(drain.web)
    proxy.on("PATCH", refused.format(drain.idle), refusal(403, "a webhook said no"))
    assert "a webhook said no" in drain.reconcile(kubeconfig=proxy.kubeconfig, status=1).stderr
    assert_undone(drain, "failed", "write-failed")
    assert_cools_down(drain)


def test_wrong_machine_goes(drain):
    drain.cues["workers"] = Cue(remove_wrong_machine=True)
    drain.reconcile_until(lambda: drain.stand_in.removed)
    assert drain.stand_in.removed == [drain.busy]

    assert "another instance was deleted instead" in drain.reconcile().stderr
    assert drain.verdict(drain.idle) == ("kept", "wrong-instance")
    assert drain.actions()[-3:] == [(each, drain.idle) for each in ("miss", "spare", "release")]
    assert drain.marks() == {}
    assert_cools_down(drain)
    assert drain.replicas(drain.workers) == 1


def test_replicas_are_put_back_before_the_machine_goes(drain):
    drain.empty()
    drain.reconcile()
    drain.set_replicas(drain.workers, 2, manager="gitops")
    drain.reconcile()
    assert drain.marks() == {}
    assert "gitops" in drain.backoffs()["workers"]

    drain.reconcile("--scale-down-delay-after-failure=0s")
    assert (drain.verdict(drain.idle), len(drain.decisions())) == (("unneeded", "backoff"), 1)


def test_pod_never_ends(v1beta1_plane, plimsoll):
    """No flag shortens the 30 s that a kubelet is given."""
    drain = Drain(v1beta1_plane, plimsoll, api_version=V1BETA1)
    drain.begin(NO_GRACE)
    time.sleep(25)
    drain.reconcile_until(has_ended(drain), NO_GRACE, step=False)
    assert_undone(drain, "failed", "termination-timeout")
    assert_cools_down(drain)
