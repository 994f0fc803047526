"""A decision changes replicas once, whatever happens between the program and a real server."""
import pytest

from support.live_objects import bounds, group, group_id
from support.server_http import HANG_UP, refusal

WORKERS = "/machinedeployments/workers"


@pytest.fixture
def workers(waiting):
    return waiting.create(group("workers"))


def outcomes(cluster):
    return cluster.plimsoll.rows(
        "SELECT delta, outcome, outcome_reason FROM decisions ORDER BY decision_id")


def test_patch_carries_the_decision_and_names_its_manager(waiting, workers):
    waiting.reconcile()
    metadata = waiting.api.get(workers)["metadata"]
    assert waiting.plimsoll.rows("SELECT uid FROM decisions") == [
        (metadata["annotations"].pop("plimsoll.io/decision"),)]
    assert metadata["annotations"] == workers["metadata"]["annotations"]
    assert [entry["manager"] for entry in metadata["managedFields"]
            if "f:replicas" in entry["fieldsV1"].get("f:spec", {})] == ["plimsoll"]


@pytest.mark.parametrize("instead", [HANG_UP, refusal(504)], ids=["hang-up", "504"])
def test_lost_reply(waiting, workers, proxy, instead):
    proxy.lose_replies("PATCH", WORKERS, instead)
    waiting.reconcile(kubeconfig=proxy.kubeconfig)
    assert outcomes(waiting) == [(3, "done", "found-applied")]
    assert (waiting.replicas(workers), waiting.resizes(workers)) == (3, 1)


def test_patch_that_never_arrived_is_sent_again(waiting, workers, proxy):
    proxy.on("PATCH", WORKERS, refusal(503), times=1)
    waiting.reconcile(kubeconfig=proxy.kubeconfig)
    assert outcomes(waiting) == [(3, "done", "accepted")]
    assert (waiting.replicas(workers), waiting.resizes(workers)) == (3, 1)


def test_conflict_with_a_status_write_is_retried(waiting, workers, proxy):
    proxy.before("PATCH", WORKERS, lambda: waiting.api.patch_status(workers, {"replicas": 0}))
    waiting.reconcile(kubeconfig=proxy.kubeconfig)
    assert len(proxy.seen("PATCH", WORKERS)) == 2
    assert outcomes(waiting) == [(3, "done", "accepted")]
    assert (waiting.replicas(workers), waiting.resizes(workers)) == (3, 1)


def test_another_writers_replicas_stand_and_the_next_pass_plans_from_them(waiting, workers, proxy):
    proxy.before("PATCH", WORKERS, lambda: waiting.api.patch(workers, {"spec": {"replicas": 1}}))
    waiting.reconcile(kubeconfig=proxy.kubeconfig)
    assert waiting.replicas(workers) == 1
    waiting.reconcile()
    assert outcomes(waiting) == [(3, "abandoned", "group-changed"), (2, "done", "accepted")]
    assert waiting.replicas(workers) == 3


def test_maximum_lowered_under_the_patch_is_kept(waiting, workers, proxy):
    edit = {"metadata": {"annotations": bounds("cluster.x-k8s.io", 0, 1)}}
    proxy.before("PATCH", WORKERS, lambda: waiting.api.patch(workers, edit))
    waiting.reconcile(kubeconfig=proxy.kubeconfig)
    assert outcomes(waiting) == [(3, "abandoned", "group-changed")]
    assert waiting.replicas(workers) == 0


def test_group_replaced_under_the_patch_is_left_alone(waiting, workers, proxy):
    def replace():
        waiting.api.delete(workers)
        waiting.create(group("workers"))
    proxy.before("PATCH", WORKERS, replace)
    waiting.reconcile(kubeconfig=proxy.kubeconfig)
    assert outcomes(waiting) == [(3, "abandoned", "group-changed")]
    assert waiting.replicas(workers) == 0


def test_killed_before_the_patch_lands(waiting, workers, proxy):
    with waiting.pass_held_at(proxy, "PATCH", WORKERS) as patch:
        assert outcomes(waiting) == [(3, "pending", None)]

    waiting.reconcile()
    assert outcomes(waiting) == [(3, "abandoned", "not-applied"), (3, "done", "accepted")]
    assert waiting.run_statuses() == ["interrupted", "ok"]
    assert proxy.forward(patch).status == 409, "the dead pass's patch may still be on its way"
    assert (waiting.replicas(workers), waiting.resizes(workers)) == (3, 1)


@pytest.mark.parametrize("mark_erased", [False, True])
def test_killed_after_the_patch_lands(waiting, workers, proxy, mark_erased):
    with waiting.pass_held_at(proxy, "PATCH", WORKERS) as patch:
        assert proxy.forward(patch).status == 200
    if mark_erased:
        waiting.api.patch(workers, {"metadata": {"annotations": {"plimsoll.io/decision": None}}})

    waiting.reconcile()
    assert outcomes(waiting) == [(3, "done", "found-applied")]
    assert waiting.run_statuses() == ["interrupted", "ok"]
    assert (waiting.replicas(workers), waiting.resizes(workers)) == (3, 1)


def test_second_pass_yields_to_one_in_mid_write_and_readers_do_not(waiting, workers, proxy):
    with waiting.pass_held_at(proxy, "PATCH", WORKERS):
        waiting.reconcile(status=75)
        assert "pending" in waiting.plimsoll.run("history").stdout
    assert waiting.replicas(workers) == 0


@pytest.mark.parametrize("refused, served", ["ab", "ba"])
def test_refused_group_holds_up_no_other(waiting, proxy, refused, served):
    groups = {name: waiting.create(group(name, maximum=1)) for name in "ab"}
    proxy.on("PATCH", f"/machinedeployments/{refused}", refusal(403, "a webhook said no"))
    result = waiting.reconcile(kubeconfig=proxy.kubeconfig, status=1)
    assert "a webhook said no" in result.stderr
    assert set(waiting.decisions()) == {(group_id(groups[refused]), 1, "failed"),
                                        (group_id(groups[served]), 1, "done")}
    assert (waiting.replicas(groups[refused]), waiting.replicas(groups[served])) == (0, 1)
