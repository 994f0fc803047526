"""Admissions in the chain and in `why`, and drains with the requests that new pods will get."""
import fcntl
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta, timezone

import pytest

from support.objects import expand, time_at
from support.server_webhook import container, pod_of

OPT_IN = {"plimsoll.io/right-sizing": "enabled"}


def admit_web(plimsoll, *flags, **options):
    return plimsoll.admit(pod_of("web", container(cpu=("100m", 4)), **options), *flags)


def cluster(declared, spare, opted_in=(), **pod):
    """The pod of `web` is alone on the node idle, and busy has so many millicores spare."""
    return expand({
        "groups": {"workers": {"nodes": {"idle": {}, "busy": {}}}},
        "workloads": {
            "web-5d8f7c9b6": {"namespace": "shop", "running": {"idle": 1},
                              "spec": {"containers": [container(cpu=(declared, None))]}} | pod,
            "filler": {"cpu": f"{4000 - spare}m", "running": {"busy": 1}}},
        "objects": {name: {"apiVersion": "v1", "kind": "Namespace",
                           "metadata": {"name": name, "labels": OPT_IN}} for name in opted_in}})


def verdict(plimsoll, objects, now=0):
    plimsoll.reconcile_snapshot(objects, "--scale-down-unneeded-time=0s", now=time_at(now))
    [row] = plimsoll.rows("SELECT verdict, detail FROM node_verdicts "
                          "WHERE node = 'idle' AND last_run IS NULL")
    return row


def test_a_drain_counts_on_raised_requests_and_replays_without_the_usage(collected):
    objects = cluster("100m", spare=1000)
    assert verdict(collected, objects)[0] == "unneeded"
    admit_web(collected)
    kind, detail = verdict(collected, objects, "1m")
    assert kind == "kept" and "once right-sized" in detail and "needs 1200m" in detail
    assert collected.rows("SELECT workload, cpu, first_run FROM replacement_requests") == [
        ("Deployment/web", 1200, 2)]

    findings = collected.dump()["finding_log"]
    verdict(collected, objects, "2m")
    assert collected.dump()["finding_log"] == findings

    admit_web(collected, "--dry-run")
    assert verdict(collected, objects, "3m")[0] == "unneeded"
    with closing(sqlite3.connect(collected.db)) as db:
        db.executescript("DELETE FROM usage_series; DELETE FROM sizing_policies")
    for flags in [], ["--run=3"], ["--run=4"]:
        collected.run("replay", *flags)


@pytest.mark.parametrize("objects, expected", [
    (cluster("100m", spare=1200), "unneeded"),
    (cluster("100m", spare=1000, opted_in=["shop"]), "kept"),
    (cluster("100m", spare=1000, opted_in=["staging"]), "unneeded"),
    (cluster("100m", spare=1000,
             annotations={"ci-workload-autoscaler.openshift.io/scale": "false"}), "unneeded"),
    (cluster("1900m", spare=1500, opted_in=["shop"]), "unneeded"),
    (cluster("1900m", spare=1500), "kept"),  # Nothing shows that the webhook is called for shop.
    (cluster("100m", spare=1000, opted_in=["staging"], annotations={
        "plimsoll.io/right-sized": '{"app": {"cpu": {"from": [1900, null], "to": [100, null]}}}'}),
     "kept"),
])
def test_what_a_replacement_will_request(collected, objects, expected):
    admit_web(collected, "--authoritative-cpu-request", namespace="staging")
    assert verdict(collected, objects)[0] == expected


def test_a_replacement_is_expected_to_get_what_a_quota_leaves_once_the_pod_has_gone(collected):
    admit_web(collected)
    hard = {"cpu": "3"}
    quota = {"apiVersion": "v1", "kind": "ResourceQuota", "spec": {"hard": hard},
             "metadata": {"name": "team", "namespace": "shop"},
             "status": {"hard": hard, "used": {"cpu": "400m"}}}
    assert verdict(collected, cluster("100m", spare=1000) + [quota])[0] == "unneeded"
    assert collected.rows("SELECT cpu FROM replacement_requests") == [(900,)]


def test_a_lowered_pod_gets_its_original_requests_once_sizing_is_off(collected):
    objects = cluster("1200m", spare=1500, opted_in=["shop"], annotations={
        "plimsoll.io/right-sized": '{"app": {"cpu": {"from": [1900, null], "to": [1200, null]}}}'})
    admit_web(collected, "--authoritative-cpu-request", "--dry-run")
    kind, detail = verdict(collected, objects)
    assert kind == "kept" and "needs 1900m" in detail


def test_nothing_takes_the_lock_of_a_pass(collected, prometheus):
    with collected.db.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        collected.collect(prometheus)
        admit_web(collected)
    assert collected.steps("cpu")


@pytest.mark.parametrize("tampering, finding", [
    ("UPDATE admission_log SET new_value = 1 WHERE admission_id = 3", "altered"),
    ("DELETE FROM admission_log WHERE admission_id = 4", "admission_log"),
])
def test_admissions_are_in_the_chain(collected, tampering, finding):
    admit_web(collected)
    verdict(collected, cluster("100m", spare=1000))
    admit_web(collected)
    collected.run("verify")
    with closing(sqlite3.connect(collected.db)) as db:
        guards = db.execute("SELECT name, sql FROM sqlite_schema "
                            "WHERE name GLOB 'no_*_of_admission'").fetchall()
        db.executescript(";".join([*(f"DROP TRIGGER {name}" for name, _ in guards), tampering,
                                   *(sql for _, sql in guards)]))
    assert finding in collected.run("verify", status=1).stderr


def test_prune_drops_old_admissions_and_their_numbers_are_not_used_again(collected):
    later = f"{datetime.now(timezone.utc) + timedelta(days=40):%FT%TZ}"
    admit_web(collected)
    collected.run("prune")
    assert len(collected.steps("cpu")) == 1
    collected.reconcile_snapshot(cluster("100m", spare=1000), now=later)
    collected.run("prune")
    assert collected.steps("cpu") == []
    admit_web(collected)
    assert collected.rows("SELECT admission_id FROM admissions") == [(3,), (4,)]
    collected.run("verify")


def test_why_shows_the_admission_of_a_pod_that_no_pass_saw(collected):
    admit_web(collected, "--mutate-resource-limits", metadata={"name": "web-1"})
    text = collected.run("why", "pod", "shop/web-1").stdout
    assert "the cpu limit of app went from 4000m to none" in text and "no pass had seen" in text
    collected.run("why", "pod", "staging/web-1", status=2)


def test_why_finds_the_admission_of_a_pod_that_had_no_name_yet(collected):
    admit_web(collected)
    admit_web(collected, "--cpu-cap=1")
    # Created after both, so the second is the nearer.
    metadata = {"name": "web-7c6b5d4f9-q8zzt", "creationTimestamp": "2199-01-01T00:00:00Z"}
    verdict(collected, cluster("1", spare=1000, raw={"metadata": metadata}))
    text = collected.run("why", "pod", "web-7c6b5d4f9-q8zzt").stdout
    assert "on the node idle" in text and "admitted as web-7c6b5d4f9-" in text
    assert text.count("from 100m to 1200m") == 1 and "from 1200m to 1000m" in text
