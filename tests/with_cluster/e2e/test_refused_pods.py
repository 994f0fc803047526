"""The real scheduler refuses a pod by a rule of its own configuration, which no object shows."""
import pytest

from support import live
from support.live_fleet import Fleet
from support.live_objects import CAPACITY, group, pod
from support.server import CLUSTER_API, ControlPlane

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
SHUNS_QUARANTINE = {"profiles": [{"pluginConfig": [{"name": "NodeAffinity", "args": {
    "addedAffinity": {REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": [
        {"key": "quarantine", "operator": "DoesNotExist"}]}]}}}}]}]}
FLAGS = ("--max-node-provision-time=2s", "--scale-down-enabled=false")


@pytest.fixture(scope="module")
def picky_plane(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("picky"), "scheduler", crds=[CLUSTER_API],
                      scheduler_config=live.EAGER | SHUNS_QUARANTINE) as started:
        yield started


@pytest.fixture
def fleet(picky_plane, plimsoll):
    yield Fleet(picky_plane, plimsoll)
    live.clear_everything(picky_plane)
    plimsoll.check_record()


def verdict(fleet):
    (row,) = fleet.plimsoll.rows(
        "SELECT verdict, reason, detail FROM pod_verdicts WHERE last_run IS NULL")
    return row


def test_the_pod_gets_one_new_node(fleet):
    workers, web = group("workers", replicas=1), pod("web")
    (shunned,) = fleet.add_group(workers)
    fleet.api.patch(fleet.nodes()[shunned], {"metadata": {"labels": {"quarantine": "yes"}}})
    live.add_waiting_pods(fleet.plane, [web])
    fleet.reconcile(*FLAGS)
    assert (verdict(fleet)[0], fleet.decisions()) == ("fits", [])

    fleet.reconcile_until(lambda: fleet.api.get(web)["status"]["phase"] == "Running", *FLAGS)
    assert fleet.replicas(workers) == 2


def test_if_that_is_refused_too_the_scheduler_is_quoted(fleet):
    workers = group("workers", replicas=1)
    workers["metadata"]["annotations"][CAPACITY + "labels"] = "quarantine=yes"
    fleet.add_group(workers)
    live.add_waiting_pods(fleet.plane, [pod("web")])
    fleet.reconcile_until(lambda: verdict(fleet)[1] == "scheduler-refuses", *FLAGS)
    assert "didn't match scheduler-enforced node affinity" in verdict(fleet)[2]
    for _ in range(2):
        fleet.reconcile(*FLAGS)
    assert [delta for _, delta, _ in fleet.decisions()] == [1]
