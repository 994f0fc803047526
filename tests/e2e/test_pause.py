"""A pause of a live cluster: what it stops, and its copy in the cluster."""
import json

from support.live_fleet import HARD_TAINT

COPY = "/api/v1/namespaces/kube-system/configmaps/plimsoll-pause"


def command(fleet, *words):
    return fleet.plimsoll.run(*words, f"--kubeconfig={fleet.accounts.kubeconfig}")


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


def test_a_pass_mends_the_copy_when_the_command_could_not(drain):
    drain.reconcile("--dry-run", "--scale-down-enabled=false")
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
