"""A database that has caught up by watch holds what a new one gets by listing."""
import shutil
import time
from itertools import count

import pytest

from stand_in.api import path_to
from stand_in.objects import new_machine
from support import live
from support.live_churn import CHURNED, Churn, await_caches
from support.live_fleet import AUTOSCALER, Fleet
from support.live_objects import V1BETA2, group, pod, pods, priorities
from support.program import RELEASE, Plimsoll
from support.server import CLUSTER_API, ControlPlane, wait_for
from support.server_http import HANG_UP, Reply, refusal

# A controller is stored without its creation time, and so is dated by the pass that first saw it.
OBJECTS = ("SELECT role, api_group, kind, namespace, name, uid, deleting_unix, "
           "iif(role = 'controller', NULL, created_unix), metadata, spec, status "
           "FROM objects WHERE role <> 'peer-event'")
VERDICTS = [f"SELECT {subject}, verdict, node_group, reason FROM {subject}_verdicts "
            "WHERE last_run IS NULL" for subject in ("pod", "node")]
DISABLED = AUTOSCALER + "scale-down-disabled"
WATCHED, PROBED, FIRST = ("watch", None), ("probe", None), ("list", "first")


class Follower(Fleet):
    def __init__(self, plane, plimsoll):
        super().__init__(plane, plimsoll)
        self._serial = count()

    def read(self, *flags, **options):
        """Runs a dry pass, and returns the (method, reason) of each kind."""
        await_caches(self.api)
        self.reconcile("--dry-run", "--seed=1", *flags, **options)
        return self.readings()

    def readings(self):
        return {kind: (method, reason) for kind, method, reason in self.plimsoll.rows(
            "SELECT kind, method, reason FROM readings "
            "WHERE run_id = (SELECT max(run_id) FROM runs)")}

    def assert_up_to_date(self, *flags, queries=(OBJECTS,)):
        folder = self.plimsoll.folder / f"fresh-{next(self._serial)}"
        folder.mkdir()
        fresh = Follower(self.plane, Plimsoll(folder, RELEASE))
        assert {method for method, _ in fresh.read(*flags).values()} == {"list"}
        for query in queries:
            assert set(self.plimsoll.rows(query)) == set(fresh.plimsoll.rows(query)) != set()


def discover(*specs):
    return [f"--node-group-auto-discovery=clusterapi:{spec}" for spec in specs]


def of_churned(readings):
    return {readings[kind] for kind in CHURNED}


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    """One of its own, to restart and restore, with no scheduler to write between two passes."""
    with ControlPlane(tmp_path_factory.mktemp("quiet"), crds=[CLUSTER_API]) as started:
        yield started


@pytest.fixture
def follower(cluster):
    return Follower(cluster.plane, cluster.plimsoll)


@pytest.fixture
def churn(follower):
    started = Churn(follower.plane, seed=0)
    started.run(25)
    return started


@pytest.mark.parametrize("seed", [1, 2])
def test_churn_between_passes(follower, seed):
    churn = Churn(follower.plane, seed)
    assert of_churned(follower.read()) == {FIRST}
    for changes in (60, 0, 20, 60):
        churn.run(changes)
        assert of_churned(follower.read()) == {WATCHED}
        follower.assert_up_to_date()


def test_churn_during_passes(follower, churn):
    with churn.in_background():
        for _ in range(5):
            follower.reconcile("--dry-run")
    time.sleep(live.POD_AGE_SECONDS)  # so that no pod is too new for one pass and not the other
    settled = "--max-node-startup-time=0s"  # nor any node, which a first pass has not seen start
    follower.read(settled)
    assert set(follower.plimsoll.rows(
        "SELECT DISTINCT kind FROM readings WHERE method = 'watch'")) >= {
            (kind,) for kind in CHURNED}
    assert follower.plimsoll.rows(
        "SELECT * FROM readings WHERE run_id > 1 AND method = 'list' AND reason <> 'always'") == []
    follower.assert_up_to_date(settled, queries=[OBJECTS, *VERDICTS])


def test_unchanged_kind_is_only_probed(follower, churn, proxy):
    follower.read(kubeconfig=proxy.kubeconfig)
    follower.create(pod("newcomer"))
    proxy.requests.clear()
    readings = follower.read(kubeconfig=proxy.kubeconfig)
    assert readings.pop("Pod") == WATCHED
    assert {kind for kind in readings if readings[kind] != PROBED} == {
        "MachineSet", "MachineDeployment", "MachinePool"}
    assert [each.path for each in proxy.requests if each.is_watch] == ["/api/v1/pods"]
    assert all(each.is_probe or each.query["limit"] == "1" for each in proxy.seen("GET", "/nodes"))
    follower.assert_up_to_date()


def test_relist_interval_counts_from_the_last_list(follower, churn):
    follower.read()
    time.sleep(2)
    churn.run(10)
    assert of_churned(follower.read()) == {WATCHED}
    churn.run(10)
    assert of_churned(follower.read("--relist-interval=2s")) == {("list", "due")}
    follower.assert_up_to_date()


def test_watch_that_the_role_forbids(follower, churn):
    token = follower.service_account("lister", (["*"], ["*"], ["get", "list"]))
    kubeconfig = follower.kubeconfig_for(token)
    follower.read(kubeconfig=kubeconfig)
    churn.run(20)
    assert of_churned(follower.read(kubeconfig=kubeconfig)) == {("list", "watch-forbidden")}
    follower.assert_up_to_date()


def first_events(chunks, events):
    """Whole protobuf frames from the start of a watch, and half of the next."""
    data, start, end = b"", 0, 0
    for _ in range(events + 1):
        start = end
        while len(data) < (end := start + 4 + int.from_bytes(data[start:start + 4], "big")):
            data += next(chunks)
    return data[:(start + end) // 2]


@pytest.mark.parametrize("ending", [[], [HANG_UP]], ids=["clean", "hang-up"])
def test_stream_that_is_cut_is_resumed(follower, churn, proxy, ending):
    follower.read(kubeconfig=proxy.kubeconfig)
    created = [follower.create(each)["metadata"]["resourceVersion"] for each in pods(7)]

    def cut(request):
        reply = proxy.forward(request)
        assert "protobuf" in reply.headers["Content-Type"]
        return Reply(200, iter([first_events(reply.body, 2), *ending]),
                     reply.headers | {"Connection": "close"})
    proxy.on("GET", "/pods", cut, times=2, when=lambda request: request.is_watch)
    assert follower.read(kubeconfig=proxy.kubeconfig)["Pod"] == WATCHED
    assert [each.query["resourceVersion"] for each in proxy.requests if each.is_watch][1:] == [
        created[1], created[3]]
    follower.assert_up_to_date()


def test_failed_pass_loses_no_change(follower, churn, proxy):
    follower.read(kubeconfig=proxy.kubeconfig)
    positions = follower.plimsoll.dump()["positions"]
    churn.run(20)
    proxy.on("GET", "/machinesets", refusal(403), times=1)
    follower.read(kubeconfig=proxy.kubeconfig, status=1)
    assert any(each.is_watch for each in proxy.seen("GET", "/pods"))
    assert follower.plimsoll.dump()["positions"] == positions

    assert of_churned(follower.read(kubeconfig=proxy.kubeconfig)) == {WATCHED}
    follower.assert_up_to_date()


def test_flags_that_change_what_is_read(follower, churn):
    edge = follower.create(group("edge", "MachineSet", namespace="other", cluster="edge"))
    follower.create(priorities("10: ['.*']\n"))
    follower.create(priorities("20: ['.*']\n", "other"))
    follower.read()
    for flags, expected in [
            (discover("namespace=fleet"), {FIRST}),
            (discover("namespace=other") + ["--namespace=other"], {FIRST}),
            (discover("namespace=fleet"), {FIRST}),
            (discover("namespace=fleet", "namespace=other"), {WATCHED, FIRST}),
            (discover("clusterName=edge"), {FIRST}),
            ([], {WATCHED})]:
        follower.create(new_machine(edge))
        churn.run(5)
        follower.read(*flags)
        assert expected == set(follower.plimsoll.rows(
            "SELECT method, reason FROM readings "
            "WHERE kind = 'Machine' AND run_id = (SELECT max(run_id) FROM runs)")), flags
        follower.assert_up_to_date(*flags)


def test_one_namespace_is_listed_when_the_last_change_was_in_another(follower, churn, proxy):
    edge = follower.create(group("edge", "MachineSet", namespace="other", cluster="edge"))
    flags = discover("namespace=fleet")
    follower.read(*flags, kubeconfig=proxy.kubeconfig)
    churn.run(10)
    follower.create(new_machine(edge))
    assert follower.read(*flags, kubeconfig=proxy.kubeconfig)["Machine"] == ("list", "doubt")
    assert sum(each.is_watch for each in proxy.seen("GET", "/machines")) == 1
    follower.assert_up_to_date(*flags)


def test_removal_rests_on_lists_of_nodes_and_machines(follower, proxy):
    workers = group("workers", replicas=2)
    busy, idle = follower.add_group(workers)
    follower.run_pod("anchor", busy, "2500m")
    follower.read(kubeconfig=proxy.kubeconfig)
    readings = follower.read(kubeconfig=proxy.kubeconfig)
    assert (readings["Node"], readings["Machine"]) == (PROBED, PROBED), "a dry run needs no list"

    # To a pass, a change just after its probe is like one that the cache has not seen.
    def protect(request):
        reply = proxy.forward(request)
        follower.edit_node(idle, {DISABLED: "true"})
        return reply
    proxy.on("GET", "/nodes", protect, times=1, when=lambda request: request.is_probe)
    follower.reconcile(kubeconfig=proxy.kubeconfig)
    assert {outcome for _, outcome, _ in follower.outcomes()} == {"planned"}
    assert proxy.seen("PATCH") == proxy.seen("PATCH", "/cluster-autoscaler-status")

    follower.edit_node(idle, {DISABLED: None})
    await_caches(follower.api)
    follower.reconcile(kubeconfig=proxy.kubeconfig)
    assert (follower.marked_machines(), follower.replicas(workers)) == ([idle], 1)
    assert follower.plimsoll.rows(
        "SELECT run_id, kind FROM readings WHERE reason = 'removal' ORDER BY 1, 2") == [
            (3, "Machine"), (3, "Node"), (4, "Machine"), (4, "Node")]


def test_version_that_has_expired(follower, churn):
    """An edit to a CRD's spec starts the cache of its kind anew."""
    follower.read()
    churn.run(20)
    stored = follower.api.items(V1BETA2, "Machine")[0]["metadata"]["resourceVersion"]
    follower.api.call("PATCH", path_to("apiextensions.k8s.io/v1", "CustomResourceDefinition",
                                       name="machines.cluster.x-k8s.io"),
                      {"spec": {"names": {"shortNames": ["edited"]}}},
                      "application/merge-patch+json")
    watch = f"{path_to(V1BETA2, 'Machine')}?watch=true&timeoutSeconds=1&resourceVersion={stored}"
    wait_for(lambda: b'"code":410' in follower.api.exchange("GET", watch)[1], "the new cache")
    readings = follower.read()
    assert (readings["Machine"], readings["Pod"]) == (("list", "expired"), WATCHED)
    follower.assert_up_to_date()

    churn.run(20)
    assert of_churned(follower.read()) == {WATCHED}
    follower.assert_up_to_date()


def test_storage_is_compacted_between_passes(follower, churn):
    follower.read()
    churn.run(40)
    follower.plane.compact()
    churn.run(20)
    assert of_churned(follower.read()) <= {WATCHED, ("list", "expired")}
    follower.assert_up_to_date()


def test_restart_and_then_restore_from_a_backup(follower, churn, tmp_path):
    follower.read()
    churn.run(20)
    with follower.plane.halted() as storage:
        shutil.copytree(storage, tmp_path / "backup")
    assert of_churned(follower.read()) == {("list", "expired")}
    follower.assert_up_to_date()

    # Far more writes than a starting server makes of its own.
    churn.run(80)
    assert of_churned(follower.read()) == {WATCHED}
    follower.assert_up_to_date()

    with follower.plane.halted() as storage:
        shutil.rmtree(storage)
        shutil.move(tmp_path / "backup", storage)
    assert of_churned(follower.read()) == {("list", "rewound")}
    follower.assert_up_to_date()
