"""A pause of a live cluster: what it stops, and its copy in the cluster."""
import json
import time

import pytest

from support.live_fleet import HARD_TAINT
from support.live_objects import group, lease
from support.shifted_clock import HOUR, shift_clock

COPY = "/api/v1/namespaces/kube-system/configmaps/plimsoll-pause"


def command(fleet, *words, **options):
    return fleet.plimsoll.run(*words, f"--kubeconfig={fleet.accounts.kubeconfig}", **options)


def reasons_in_cluster(fleet):
    pauses = json.loads(fleet.api.call("GET", COPY)["data"]["pauses"])
    return sorted(pause["reason"] for pause in pauses.values())


def test_a_pause_outlives_the_file(drain):
    drain.reconcile("--dry-run")
    assert command(drain, "pause", "--reason=first").stderr == ""
    command(drain, "pause", "--reason=second", "--group=workers", "--scale-down-only")
    assert reasons_in_cluster(drain) == ["first", "second"]
    assert drain.writes_of_pass() == []

    for path in drain.plimsoll.folder.glob("plimsoll.db*"):
        path.unlink()
    assert drain.writes_of_pass() == []
    assert drain.verdict(drain.idle) == ("unneeded", "paused")

    command(drain, "resume", "--group=workers")
    assert reasons_in_cluster(drain) == ["first"]
    command(drain, "resume")
    assert reasons_in_cluster(drain) == []
    drain.begin()


def test_a_pass_repairs_the_copy_when_the_command_could_not(drain):
    drain.reconcile("--scale-down-enabled=false")
    assert "until the next live pass" in drain.plimsoll.run("pause", "--reason=r").stderr
    assert drain.writes_of_pass("--dry-run") == []
    assert drain.writes_of_pass() == [("create", "configmaps", "plimsoll-pause")]
    assert drain.writes_of_pass() == []
    drain.plimsoll.run("resume")
    drain.begin()
    assert reasons_in_cluster(drain) == []


def test_a_pause_undoes_a_drain_that_is_under_way(drain):
    drain.empty()
    command(drain, "pause", "--reason=r")
    drain.reconcile()
    assert drain.outcomes() == [("scale-down", "abandoned", "paused")]
    assert (drain.marks(), drain.replicas(drain.workers)) == ({}, 2)


def test_a_pause_stops_a_pass_between_its_taint_and_its_evictions(drain, proxy):
    proxy.before("PATCH", drain.idle, lambda: command(drain, "pause", "--reason=r"))
    drain.reconcile(kubeconfig=proxy.kubeconfig)
    assert HARD_TAINT in drain.taints(drain.idle)
    assert drain.actions() == [("taint", drain.idle)]


def test_a_pause_without_the_file_stops_passes_through_the_cluster(cluster):
    cluster.reconcile()
    workers = cluster.create(group("workers", minimum=1))
    assert "Paused." in command(cluster, "pause", "--reason=far", "--db=other.db").stdout
    cluster.reconcile("--enforce-node-group-min-size")
    assert cluster.replicas(workers) == 0

    assert "Ended 1 pause" in command(cluster, "resume", "--db=other.db").stdout
    cluster.reconcile("--enforce-node-group-min-size")
    assert cluster.replicas(workers) == 1
    assert not list(cluster.plimsoll.folder.glob("other.db*"))


def test_only_the_passes_file_ends_its_own_pauses(cluster):
    cluster.reconcile()
    command(cluster, "pause", "--reason=near")
    assert "would put back" in command(cluster, "resume", "--db=other.db", status=1).stderr
    assert reasons_in_cluster(cluster) == ["near"]


@pytest.mark.parametrize("flags, cause", [
    ([], "no pass holds the Lease kube-system/cluster-autoscaler"),
    (["--group=MachineDeployment/fleet/workers"], "which --group needs")])
def test_a_pause_without_the_file_fails_where_it_may_stop_nothing(cluster, flags, cause):
    cluster.create(lease("cluster-autoscaler-7d9f"))
    requests = cluster.plane.audit()
    assert cause in command(cluster, "pause", "--reason=r", *flags, status=1).stderr
    assert {event["verb"] for event in requests()} <= {"get"}


@pytest.mark.parametrize("state", ["shadow", "stale", "shut-out"])
def test_a_pause_fails_if_it_reaches_neither_the_cluster_nor_a_file_in_use(cluster, state):
    if state == "shut-out":
        cluster.create(lease("plimsoll-other"))
    cluster.reconcile(f"--dry-run={str(state == 'shadow').lower()}",
                      status=75 if state == "shut-out" else 0)
    shift_clock(cluster.plimsoll, HOUR if state == "stale" else 0)
    result = cluster.plimsoll.run("pause", "--reason=r", status=1)
    assert "may stop nothing" in result.stderr and result.stdout == ""
    command(cluster, "pause", "--reason=s")
    assert reasons_in_cluster(cluster) == ["r", "s"]


def test_a_pause_of_a_fresh_backup_fails(cluster):
    cluster.reconcile()
    time.sleep(1)
    cluster.plimsoll.run("backup", "copy.db")
    assert "may stop nothing" in cluster.plimsoll.run("pause", "--reason=r", "--db=copy.db",
                                                      status=1).stderr


def test_dry_runs_at_the_default_path_are_not_what_a_pause_means(cluster):
    cluster.plimsoll.env["PLIMSOLL_DB"] = ""
    cluster.reconcile("--dry-run")
    result = cluster.plimsoll.run("pause", "--reason=r", status=1)
    assert "no live pass has read a cluster" in result.stderr


def test_a_resume_without_the_file_fails_where_no_passes_are(cluster):
    assert "no pass holds the Lease" in cluster.plimsoll.run(
        "resume", f"--kubeconfig={cluster.plane.kubeconfig}", status=1).stderr


def test_a_pause_fails_if_the_named_cluster_is_not_the_files(cluster, v1beta1_plane):
    cluster.reconcile()
    assert "that cluster is NOT paused" in cluster.plimsoll.run(
        "pause", "--reason=r", f"--kubeconfig={v1beta1_plane.kubeconfig}", status=2).stderr
