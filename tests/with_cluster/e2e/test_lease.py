"""One writer acts on a cluster: the database that holds Cluster Autoscaler's Lease."""
import itertools
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta, timezone

import pytest

from support.live import LEASES
from support.live_fleet import HARD_TAINT
from support.live_objects import group, lease
from support.loop import Loop
from support.server_http import refusal
from support.shifted_clock import shift_clock

WORKERS = "/machinedeployments/workers"
LEASE = "/leases/cluster-autoscaler"


def spec(cluster):
    return cluster.api.get(lease())["spec"]


def give_to_rival(cluster):
    cluster.api.patch(lease(), {"spec": lease("rival")["spec"]})


def test_the_holder_is_the_database_and_outlasts_a_minute(cluster):
    cluster.reconcile()
    first = spec(cluster)
    cluster.reconcile()
    assert cluster.plimsoll.rows("SELECT identity FROM lease_holder") == [
        (first["holderIdentity"],)]
    assert spec(cluster) | {"renewTime": 0} == first | {"renewTime": 0}
    assert (first["leaseDurationSeconds"], first["leaseTransitions"]) == (150, 0)


def test_lease_outlasts_the_interval_that_is_given(cluster):
    cluster.reconcile("--scan-interval=10m", "--leader-elect-lease-duration=137s")
    assert spec(cluster)["leaseDurationSeconds"] == 1500


def test_lease_outlasts_the_interval_that_is_seen(cluster):
    cluster.reconcile()
    with closing(sqlite3.connect(cluster.plimsoll.db)) as db:
        db.executescript("DROP TRIGGER no_update_of_run;"
                         "UPDATE run_log SET started_at = started_at - 600")
    cluster.reconcile("--leader-elect-lease-duration=15s")
    cluster.plimsoll.db.unlink()  # its chain is broken
    assert 1500 <= spec(cluster)["leaseDurationSeconds"] < 1800


def test_a_pass_that_is_shut_out_names_the_holder_and_writes_nothing(cluster):
    workers = cluster.create(group("workers", minimum=1))
    cluster.create(lease("cluster-autoscaler-7d9f"))
    requests = cluster.plane.audit()
    result = cluster.reconcile("--enforce-node-group-min-size", status=75)
    assert "kube-system/cluster-autoscaler is held by cluster-autoscaler-7d9f" in result.stderr
    assert {event["verb"] for event in requests()} == {"get"}
    assert cluster.run_statuses() == ["failed"]

    cluster.reconcile("--enforce-node-group-min-size", "--dry-run")
    assert cluster.replicas(workers) == 0
    cluster.reconcile("--enforce-node-group-min-size", "--leader-elect=false")
    assert cluster.replicas(workers) == 1
    assert spec(cluster)["holderIdentity"] == "cluster-autoscaler-7d9f"


def rivals_lease(skew, seconds):
    """As a holder renews it whose clock is so far ahead."""
    renewed = lease("rival", datetime.now(timezone.utc) + timedelta(seconds=skew))
    renewed["spec"]["leaseDurationSeconds"] = seconds
    return renewed


def renew_before_each_look(cluster, proxy, skew):
    renewals = itertools.count(1)

    def answer(request):
        cluster.api.patch(lease(), rivals_lease(skew + next(renewals), 15))
        return proxy.forward(request)
    cluster.create(rivals_lease(skew, 15))
    proxy.on("GET", LEASE, answer)


def age_sighting(cluster, by_machine, by_server):
    with closing(sqlite3.connect(cluster.plimsoll.db)) as db, db:
        db.execute("UPDATE lease_sighting SET seen_at = seen_at - ?, server_date = server_date - ?",
                   (by_machine, by_server))


@pytest.mark.parametrize("free", [lambda: rivals_lease(-60, 2), lease],
                         ids=["abandoned", "released"])
def test_a_free_lease_is_taken(cluster, free):
    cluster.create(free())
    cluster.reconcile()
    assert spec(cluster)["holderIdentity"].startswith("plimsoll-")
    assert spec(cluster)["leaseTransitions"] == 1


@pytest.mark.parametrize("skew", [-20, -86400, 0, 86400])
def test_a_lease_that_is_being_renewed_is_left_whatever_its_times(cluster, proxy, skew):
    renew_before_each_look(cluster, proxy, skew)
    for _ in range(2):
        cluster.reconcile(kubeconfig=proxy.kubeconfig, status=75)
        age_sighting(cluster, 60, 60)
    assert spec(cluster)["holderIdentity"] == "rival"


@pytest.mark.parametrize("skew", [-86400, 0, 13000 * 86400])
def test_passes_from_cron_take_a_lease_that_they_saw_stand_for_its_duration(cluster, skew):
    cluster.create(rivals_lease(skew, 600))
    cluster.reconcile(status=75)
    age_sighting(cluster, 400, 400)
    cluster.reconcile(status=75)
    age_sighting(cluster, 201, 201)
    cluster.reconcile()
    assert cluster.plimsoll.rows("SELECT * FROM lease_sighting") == []


@pytest.mark.parametrize("by_machine, by_server", [(700, 0), (0, 700)])
def test_a_step_of_one_clock_expires_no_lease(cluster, by_machine, by_server):
    cluster.create(rivals_lease(0, 600))
    cluster.reconcile(status=75)
    age_sighting(cluster, by_machine, by_server)
    cluster.reconcile(status=75)


def test_the_loop_outwaits_a_lease_that_is_dated_in_the_future(cluster):
    cluster.create(rivals_lease(86400, 3))
    with Loop(cluster) as loop:
        loop.await_passes()
        assert "standing by" in loop.log()


def test_doctor_sees_a_holder_whose_clock_is_behind(cluster, proxy):
    renew_before_each_look(cluster, proxy, -60)
    result = cluster.plimsoll.run(*cluster.words("doctor", kubeconfig=proxy.kubeconfig), status=1)
    assert "held by rival" in result.stdout


def test_another_database_and_a_stale_copy_are_shut_out(cluster):
    cluster.reconcile()
    cluster.plimsoll.run("backup", "copy.db")
    cluster.reconcile()
    for name in ("other.db", "copy.db"):
        assert str(cluster.plimsoll.db) in cluster.reconcile(f"--db={name}", status=75).stderr


def test_a_file_that_moves_takes_the_lease_with_it(cluster):
    cluster.reconcile()
    shutil.copy(cluster.plimsoll.db, cluster.plimsoll.folder / "moved.db")
    cluster.reconcile("--db=moved.db")
    cluster.reconcile(status=75)


@pytest.mark.parametrize("method, path", [("POST", "/leases"), ("PUT", LEASE)])
def test_the_loser_of_a_race_is_shut_out(cluster, proxy, method, path):
    if method == "PUT":
        cluster.create(lease(""))
    proxy.before(method, path, lambda: give_to_rival(cluster) if method == "PUT"
                 else cluster.create(lease("rival")))
    assert "held by rival" in cluster.reconcile(kubeconfig=proxy.kubeconfig, status=75).stderr


def test_a_claim_that_lands_late_is_still_ours(cluster, proxy):
    cluster.reconcile()
    with cluster.pass_held_at(proxy, "PUT", LEASE) as late:
        pass
    proxy.forget_rules()
    proxy.on("PUT", LEASE, refusal(403))
    cluster.reconcile(kubeconfig=proxy.kubeconfig, status=1)
    assert proxy.forward(late).status == 200
    shutil.copy(cluster.plimsoll.db, cluster.plimsoll.folder / "moved.db")
    cluster.reconcile("--db=moved.db")


def test_a_lost_reply_does_not_lose_the_lease(cluster, proxy):
    proxy.lose_replies("POST", "/leases", times=1)
    cluster.reconcile(kubeconfig=proxy.kubeconfig)
    assert spec(cluster)["leaseTransitions"] == 0


@pytest.mark.parametrize("take, cause", [
    (give_to_rival, "held by rival"),
    (lambda cluster: cluster.plane.clear(LEASES), "deleted or released")], ids=["taken", "deleted"])
def test_a_writer_stops_before_its_next_write(cluster, proxy, take, cause):
    first, second = (cluster.create(group(name, minimum=1)) for name in ("first", "workers"))
    proxy.before("GET", WORKERS, lambda: take(cluster))
    result = cluster.reconcile("--enforce-node-group-min-size", kubeconfig=proxy.kubeconfig,
                               status=75)
    assert cause in result.stderr
    assert (cluster.replicas(first), cluster.replicas(second)) == (1, 0)
    assert cluster.plimsoll.rows("SELECT outcome, outcome_reason FROM decisions") == [
        ("done", "accepted"), ("abandoned", "lease-lost")]


def test_a_reply_from_before_a_freeze_does_not_vouch_for_the_lease(cluster, proxy):
    def freeze(request):
        reply = proxy.forward(request)
        shift_clock(cluster.plimsoll, 200)
        give_to_rival(cluster)
        return reply
    workers = cluster.create(group("workers", minimum=1))
    shift_clock(cluster.plimsoll, 0)
    proxy.on("GET", LEASE, freeze, times=1, when=lambda _: proxy.seen("GET", WORKERS))
    cluster.reconcile("--enforce-node-group-min-size", "--leader-elect-retry-period=30s",
                      kubeconfig=proxy.kubeconfig, status=75)
    assert cluster.replicas(workers) == 0


def test_a_drain_stops_with_the_lease_and_goes_on_with_it(drain, proxy):
    proxy.before("GET", "/pods", lambda: give_to_rival(drain),
                 when=lambda request: "nodeName" in request.target)
    drain.reconcile(kubeconfig=proxy.kubeconfig, status=75)
    assert drain.actions() == [("taint", drain.idle)] and not proxy.seen("POST", "/eviction")
    assert HARD_TAINT in drain.taints(drain.idle)

    drain.plane.clear(LEASES)
    drain.reconcile_until(lambda: drain.stand_in.removed)
    assert drain.outcomes() == [("scale-down", "done", "accepted")]


@pytest.mark.parametrize("method, path", [("GET", LEASE), ("POST", "/leases")])
def test_a_pass_that_may_not_use_the_lease_fails_and_writes_nothing(cluster, proxy, method, path):
    proxy.on(method, path, refusal(403))
    assert "leases" in cluster.reconcile(kubeconfig=proxy.kubeconfig, status=1).stderr
    assert not cluster.plimsoll.rows("SELECT * FROM decisions") and not proxy.seen("PATCH", "/")
