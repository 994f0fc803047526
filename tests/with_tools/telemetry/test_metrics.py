"""--metrics-file, over snapshots. What counts actions is in e2e/test_monitoring.py."""
import fcntl
import os
import re
import stat
import time
from datetime import datetime

import pytest

from support.metrics import Metrics, promtool
from support.objects import expand, mig_flags, time_at
from support.program import RELEASE, Plimsoll

FILE = "--metrics-file=plimsoll.prom"
A, B = "MachineDeployment/fleet/a", "MachineDeployment/fleet/b"
SMALL = {"groups": {"a": {"nodes": {"a1": {}}}},
         "workloads": {"web": {"running": {"a1": 4}, "pending": 5}}}
MIXED = {
    "groups": {
        "a": {"min": 1, "max": 12, "nodes": {
            "busy": {"taints": ["team=x:PreferNoSchedule"]}, "idle": {}, "pinned": {},
            "down": {"ready": False}, "booting": {"ready": False, "created": "-1m"},
            "ordered": {"registered": False, "created": "-1m"}, "lost": {"registered": False}}},
        "b": {"max": 3, "nodes": {"broken": {"failed": "no stock"}}},
        "odd": {"name": 'say "\\hi"\n', "max": 1, "capacity": {"cpu": "many"}}},
    "nodes": {"control": {"capacity": {"cpu": "1500m"}}},
    "workloads": {"web": {"cpu": 3, "running": {"busy": 1}},
                  "bare": {"owner": False, "running": {"pinned": 1}},
                  "huge": {"pending": 2, "cpu": 64}}}


def unix(offset):
    return datetime.fromisoformat(time_at(offset)).timestamp()


def metrics_after(plimsoll, cluster, *flags, at=0):
    plimsoll.reconcile_snapshot(expand(cluster), FILE, *flags, now=time_at(at))
    return Metrics(plimsoll.folder / "plimsoll.prom")


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    return metrics_after(Plimsoll(tmp_path_factory.mktemp("mixed")), MIXED, "--cores-total=2:99",
                         "--memory-total=1:1000", "--emit-per-nodegroup-metrics")


def test_gauges_of_the_cluster(mixed):
    assert mixed.by("nodes_count", "state") == {
        "ready": 4, "unready": 1, "notStarted": 1, "unregistered": 2, "longUnregistered": 1}
    assert mixed.by("node_groups_count", "node_group_type") == {"autoscaled": 3}
    assert mixed.by("unschedulable_pods_count", "type") == {"unschedulable": 2}
    assert mixed.by("cpu_limits_cores", "direction") == {"minimum": 2, "maximum": 99}
    assert mixed("memory_limits_bytes", direction="maximum") == 1000 << 30
    assert mixed("node_taints_count", type="other") == 1
    # Not in a group, not unneeded or unready for long enough, used, starting, and kept by a pod.
    assert mixed.by("unremovable_nodes_count", "reason") == dict.fromkeys(
        ["3", "4", "5", "11", "12", "15"], 1)
    assert [mixed(name) for name in (
        "cluster_safe_to_autoscale", "max_nodes_count", "cluster_cpu_current_cores",
        "unneeded_nodes_count", "unhelpable_pods", "dry_run")] == [1, 16, 22, 2, 2, 1]


def test_gauges_of_groups(mixed):
    assert [mixed(f"node_group_{name}", node_group=A)
            for name in ("min_count", "max_count", "target_count", "healthiness")] == [1, 12, 7, 1]
    assert mixed("node_group_backoff_status", node_group=B, reason="ProvisioningFailed") == 1
    assert mixed.by("node_group_fault", "node_group") == {
        r'MachineDeployment/fleet/say \"\\hi\"\n': 1}


def test_promtool_objects_only_to_upstreams_names(mixed):
    complaints = promtool("check", "metrics", input=mixed.text).stdout.splitlines()
    assert complaints
    assert [line for line in complaints
            if not re.match(r'cluster_autoscaler_\w+_count .* "_(count|total)" suffix', line)] == []


def test_backoff_on_gce_has_the_code_of_the_error(plimsoll):
    cluster = {"migs": {"pool": {"nodes": {"pool-1": {"error": "QUOTA_EXCEEDED: no more CPUs"}}}}}
    metrics = metrics_after(plimsoll, cluster, "--emit-per-nodegroup-metrics",
                            *mig_flags(cluster["migs"]))
    assert metrics.by("node_group_backoff_status", "reason") == {"QUOTA_EXCEEDED": 1}


def test_counters_outlast_passes_and_a_prune_and_count_no_plan(plimsoll):
    metrics_after(plimsoll, SMALL)
    plimsoll.reconcile_snapshot(expand(SMALL), now=time_at("1d"))
    metrics_after(plimsoll, {"groups": {"b": {}}}, at="2d")
    assert plimsoll.rows("SELECT delta, outcome FROM decisions") == [(2, "planned")]
    plimsoll.run("prune", "--retain=1h")

    metrics = metrics_after(plimsoll, {"groups": {"b": {}}}, "--max-nodes-total=4", at="3d")
    assert plimsoll.rows("SELECT pruned_through > 0 FROM coverage") == [(1,)]
    assert metrics.by("passes_total", "status") == {"ok": 4}
    assert metrics("function_duration_seconds_count") == 4
    assert metrics("function_duration_seconds_bucket", le="+Inf") == 4
    assert metrics("scaled_up_nodes_total") == metrics("errors_total") == 0
    assert metrics("max_nodes_count") == 4
    assert metrics("last_activity", activity="main") == unix("3d")
    assert metrics("last_good_pass_timestamp_seconds") == unix("3d")
    assert not metrics.matching("node_group_max_count")
    plimsoll.check_record()


def test_age_size_and_free_space(plimsoll):
    plimsoll.reconcile_snapshot(expand(SMALL), FILE, now="2020-01-01T00:00:00Z")
    metrics = Metrics(plimsoll.folder / "plimsoll.prom")
    assert abs(metrics("last_good_pass_age_seconds") - (time.time() - 1577836800)) < 600
    assert metrics("database_size_bytes") >= plimsoll.db.stat().st_size
    disk = os.statvfs(plimsoll.folder)
    assert 0 < metrics("database_free_bytes") <= disk.f_blocks * disk.f_frsize


def test_notes_take_no_more_room_as_passes_go_by(tmp_path):
    plimsoll = Plimsoll(tmp_path, RELEASE)

    def rows_after(minutes):
        for minute in minutes:
            metrics_after(plimsoll, SMALL, at=f"{minute}m")
        return {table: len(rows) for table, rows in plimsoll.dump().items()}
    before, after = rows_after([0, 1]), rows_after([2, 3])
    # The histogram has a row for each of its buckets at most.
    assert {table for table in after if after[table] != before[table]} - {"pass_durations"} == {
        "run_log", "run_end_log", "pass_log", "seal_log", "seal_tags"}


def test_file_is_replaced_whole_and_anyone_may_read_it(plimsoll):
    path = plimsoll.folder / "plimsoll.prom"
    path.write_text("old\n")
    (plimsoll.folder / "snapshot.json").write_text('{"kind": "List", "items": []}')
    with path.open() as reader:
        plimsoll.start("reconcile", "--from=snapshot.json", FILE, umask=0o077).communicate()
        assert reader.read() == "old\n"
    assert stat.S_IMODE(path.stat().st_mode) == 0o644
    assert list(plimsoll.folder.glob("*.prom*")) == [path]
    assert Metrics(path).by("last_attempt", "outcome") == {"ok": 1}


def test_an_attempt_that_makes_no_run_still_writes_the_file(plimsoll):
    path = plimsoll.folder / "plimsoll.prom"
    plimsoll.run("reconcile", "--from=missing.json", FILE, status=2)
    assert Metrics(path).by("last_attempt", "outcome") == {"failed": 1}
    assert not plimsoll.db.exists()

    metrics_after(plimsoll, SMALL)
    with plimsoll.db.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        plimsoll.run("reconcile", "--from=snapshot.json", FILE, status=75)
    metrics = Metrics(path)
    assert metrics.by("last_attempt", "outcome") == {"shut-out": 1}
    assert (metrics("passes_total"), metrics("last_good_pass_timestamp_seconds")) == (1, unix(0))


def test_a_backup_is_not_replaced(plimsoll):
    plimsoll.reconcile_snapshot(expand(SMALL), now=time_at(0))
    plimsoll.run("backup", "copy.db")
    assert "copy.db is a database" in plimsoll.reconcile_snapshot(
        expand(SMALL), "--metrics-file=copy.db", now=time_at("1m")).stderr
    plimsoll.run("verify", "--db=copy.db")


@pytest.mark.parametrize("path, cause", [
    ("missing/plimsoll.prom", "No such file"), (".", "not a regular file"),
    ("./plimsoll.db", "part of the database"), ("plimsoll.db-wal", "part of the database")])
def test_a_file_that_cannot_be_written_is_one_warning(plimsoll, path, cause):
    result = plimsoll.reconcile_snapshot(expand(SMALL), f"--metrics-file={path}", now=time_at(0))
    (warning,) = [line for line in result.stderr.splitlines() if "metrics" in line]
    assert path in warning and cause in warning
    assert plimsoll.rows("SELECT status FROM runs") == [("ok",)]
